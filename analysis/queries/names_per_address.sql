-- Machines, by the number of sites on each.
SELECT
    CASE
        WHEN names = 1 THEN '1'
        WHEN names <= 5 THEN '2-5'
        WHEN names <= 10 THEN '6-10'
        WHEN names <= 50 THEN '11-50'
        WHEN names <= 100 THEN '51-100'
        WHEN names <= 1000 THEN '101-1000'
        ELSE '>1000'
    END AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share,
    count(*) FILTER (NOT is_ipv6) AS ipv4_count
FROM machines
GROUP BY label
ORDER BY min(names);
