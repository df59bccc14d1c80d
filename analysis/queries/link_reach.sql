-- The core (resources, by HTTP or HTTPS) and its neighbourhood (the distinct URLs of other schemes that it refers to).
SELECT label, count, sum(count) OVER () AS denominator, count / nullif(denominator, 0) AS share
FROM (
    SELECT 'core' AS label, count(*) AS count FROM found
    UNION ALL
    SELECT 'neighbourhood', coalesce(sum(targets), 0) FROM neighbourhood
)
ORDER BY label;
