-- For a sample, its strata: their domains, how many were drawn, and the range of their sizes in the earlier census.
CREATE TABLE drawn_strata AS
SELECT
    key::INTEGER + 1 AS sample_stratum,
    (value ->> 'domains')::BIGINT AS domains,
    (value ->> 'drawn')::BIGINT AS drawn,
    (value ->> 'unknown')::BIGINT AS unknown,
    (value ->> 'least')::BIGINT AS "least",
    (value ->> 'most')::BIGINT AS most
FROM (SELECT manifest_fact('$.sample.strata') AS listed), json_each(listed);
