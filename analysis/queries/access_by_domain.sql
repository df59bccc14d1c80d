-- Median access time and availability of the 100 registered domains that were sent the most requests.
SELECT
    domain AS label,
    requests,
    (SELECT sum(requests) FROM site_profiles) AS denominator,
    1000 * access_seconds AS milliseconds,
    availability,
    limited
FROM domain_profiles
WHERE requests > 0
ORDER BY requests DESC, label
LIMIT 100;
