-- Resources that another with the same digest stands for: the one with the earliest valid date, then the least URL.
CREATE TABLE copies AS
SELECT url
FROM found
WHERE digest IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY digest ORDER BY last_modified NULLS LAST, url) > 1;
