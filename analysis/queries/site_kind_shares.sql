-- Sites as real, parked, default or empty.
SELECT
    kind AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM site_profiles
GROUP BY label
ORDER BY count DESC, label;
