-- Sites, by the number of IP addresses that their name resolves to.
SELECT
    CASE
        WHEN len(addresses) > 10 THEN '>10'
        WHEN len(addresses) > 4 THEN '5-10'
        ELSE nullif(len(addresses), 0)::VARCHAR
    END AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM sites
GROUP BY label
ORDER BY min(nullif(len(addresses), 0)) NULLS LAST;
