-- Median access time and availability of the 100 providers that were sent the most requests.
SELECT
    concat_ws(' ', provider, provider_name) AS label,
    requests,
    (SELECT sum(requests) FROM site_profiles) AS denominator,
    1000 * access_seconds AS milliseconds,
    availability,
    limited
FROM provider_profiles
WHERE requests > 0
ORDER BY requests DESC, label
LIMIT 100;
