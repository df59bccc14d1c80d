-- How many resources are unique, when some were not read whole. The estimate is the census's own count. At most: each
-- unread one is unique. At least: each is a copy of any resource of its size, or of any if it has no size.
WITH compared AS NOT MATERIALIZED (
    SELECT has_digest AS is_read, size FROM resource_facts WHERE NOT is_variant
), counted AS (
    SELECT has_digest AS is_read, count(*) AS n, sum(size) AS volume FROM unique_facts GROUP BY ALL
), digested AS (
    SELECT coalesce(sum(n), 0) AS n, coalesce(sum(volume), 0) AS volume FROM counted WHERE is_read
), added AS (
    SELECT 'upper' AS label, 3 AS place, count(*) AS n, sum(size) AS volume FROM compared WHERE NOT is_read
    UNION ALL
    SELECT 'estimate', 2, sum(n), sum(volume) FROM counted WHERE NOT is_read
    UNION ALL
    SELECT 'lower', 1, count(size), sum(size)
    FROM (SELECT size FROM compared WHERE NOT is_read EXCEPT SELECT size FROM compared WHERE is_read)
)
SELECT
    label,
    greatest(digested.n + coalesce(added.n, 0), least(candidates, 1)) AS count,
    total AS denominator,
    count / nullif(total, 0) AS share,
    digested.volume + coalesce(added.volume, 0) AS bytes
FROM added, digested, (SELECT count(*) AS total FROM resource_facts), (SELECT count(*) AS candidates FROM counted)
ORDER BY place;
