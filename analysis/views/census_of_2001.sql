-- The figures that the census of .pt published in 2001, in the order of their `place`. One of no `topic` has an empty one.
CREATE TABLE census_of_2001 AS
SELECT id AS place, path[3:] AS topic, key AS label, value::DOUBLE AS value
FROM json_tree('{census.of_2001}')
WHERE type IN ('BIGINT', 'UBIGINT', 'DOUBLE');
