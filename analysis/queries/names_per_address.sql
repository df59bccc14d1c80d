-- Machines, by the number of sites on each.
SELECT
    class_of_names(names) AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share,
    count(*) FILTER (NOT is_ipv6) AS ipv4_count
FROM machines
GROUP BY label
ORDER BY min(names);
