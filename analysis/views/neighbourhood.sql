-- What resources refer to by schemes other than HTTP(S). A number that was typed into a scheme is left out of it.
CREATE TABLE neighbourhood AS
SELECT regexp_replace(scheme, '[0-9][0-9.+-]{4,}', '', 'g') AS name, count(DISTINCT target) AS targets, count(*) AS total
FROM link_edges
WHERE scheme IS NOT NULL
GROUP BY name;
