-- Percentiles of the median access time, in milliseconds, of sites, registered domains and providers.
SELECT
    label,
    count(*) AS denominator,
    quantile_disc(value, 0.1) AS p10,
    quantile_disc(value, 0.25) AS p25,
    quantile_disc(value, 0.5) AS p50,
    quantile_disc(value, 0.75) AS p75,
    quantile_disc(value, 0.9) AS p90,
    quantile_disc(value, 0.99) AS p99
FROM (
    SELECT 'sites' AS label, 1000 * access_seconds AS value FROM site_profiles
    UNION ALL
    SELECT 'domains' AS label, 1000 * access_seconds AS value FROM domain_profiles
    UNION ALL
    SELECT 'providers' AS label, 1000 * access_seconds AS value FROM provider_profiles
)
WHERE value IS NOT NULL
GROUP BY label
ORDER BY list_position(['sites', 'domains', 'providers'], label);
