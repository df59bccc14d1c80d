-- How many resources are unique, when some were not read whole. At most: each of those is. The estimate merges those
-- that agree in type, size and date. At least: each is a copy of any resource of its size, or of any if it has no size.
WITH digested AS (
    SELECT count(*) AS n, coalesce(sum(size), 0) AS volume FROM unique_resources WHERE digest IS NOT NULL
), unread AS (
    SELECT size, count(*) AS n, mime IS NOT NULL AND size IS NOT NULL AND last_modified IS NOT NULL AS comparable
    FROM found
    WHERE digest IS NULL
    GROUP BY mime, size, last_modified
), added AS (
    SELECT 'upper' AS label, 3 AS place, sum(n) AS n, sum(n::HUGEINT * size) AS volume FROM unread
    UNION ALL
    SELECT 'estimate', 2, sum(if(comparable, 1, n)), sum(if(comparable, 1, n)::HUGEINT * size) FROM unread
    UNION ALL
    SELECT 'lower', 1, count(size), sum(size)
    FROM (SELECT size FROM unread EXCEPT SELECT size FROM found WHERE digest IS NOT NULL)
)
SELECT
    label,
    greatest(digested.n + coalesce(added.n, 0), least(total, 1)) AS count,
    total AS denominator,
    count / nullif(total, 0) AS share,
    digested.volume + coalesce(added.volume, 0) AS bytes
FROM added, digested, (SELECT count(*) AS total FROM found)
ORDER BY place;
