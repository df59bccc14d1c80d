-- Sites, by the autonomous system that announces their address.
SELECT
    nullif(concat_ws(' ', provider, min(provider_name)), '') AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM site_profiles
GROUP BY provider
ORDER BY count DESC, label;
