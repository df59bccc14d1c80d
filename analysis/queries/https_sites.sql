-- Sites, by whether a resource came over HTTPS, and with any fault of certificate or protocol.
SELECT
    CASE WHEN https_resources = 0 THEN 'http' WHEN tls_faults IS NULL THEN 'sound' ELSE 'faulty' END AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM site_profiles
GROUP BY label
ORDER BY count DESC, label;
