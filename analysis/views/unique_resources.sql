-- Resources that are neither copies nor variants.
CREATE VIEW unique_resources AS
SELECT * FROM found WHERE hash(url) NOT IN (SELECT hash(url) FROM variants UNION ALL SELECT hash(url) FROM copies);
