-- Resources that repeat the body of another, `copy_of`: the one with the earliest date, then the least URL. A variant
-- is neither. `reason` is `same_digest`, or `same_headers` for files that were not read.
CREATE TABLE copies AS
WITH counted AS MATERIALIZED (
    SELECT url, body, dated_at, digest IS NOT NULL AS has_digest
    FROM keyed_resources
    WHERE id NOT IN (SELECT hash(url) FROM variants)
), repeated AS (
    FROM counted
    SEMI JOIN (SELECT body FROM counted GROUP BY body HAVING count(*) > 1) USING (body)
)
SELECT
    url,
    if(has_digest, 'same_digest', 'same_headers') AS reason,
    first_value(url) OVER (PARTITION BY body ORDER BY dated_at NULLS LAST, url) AS copy_of
FROM repeated
QUALIFY copy_of <> url;
