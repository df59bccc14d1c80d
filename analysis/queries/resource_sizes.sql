-- Percentiles of the known sizes of unique resources, in bytes, by type group.
SELECT label, count, sum(count) OVER () AS denominator, at_share[1] AS p10, at_share[2] AS p25, at_share[3] AS p50,
    at_share[4] AS p75, at_share[5] AS p90, at_share[6] AS p99
FROM (
    SELECT type_group AS label, count(*) AS count, quantile_disc(size, [0.1, 0.25, 0.5, 0.75, 0.9, 0.99]) AS at_share
    FROM unique_facts
    WHERE size IS NOT NULL
    GROUP BY label
)
ORDER BY count DESC, label;
