-- Sites with unique pages, by the number of groups that their ages split into.
SELECT
    least(coalesce(found_groups, 0), 3)::VARCHAR AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM (SELECT DISTINCT host FROM age_band_profiles)
LEFT JOIN (SELECT host, count(*) AS found_groups FROM age_group_profiles GROUP BY host) USING (host)
GROUP BY label
ORDER BY label;
