-- Sites that serve resources over HTTPS, by fault of certificate or protocol. A site may have several.
SELECT
    label,
    count(*) AS count,
    denominator,
    count / denominator AS share
FROM (SELECT unnest(string_split(tls_faults, ';')) AS label FROM site_profiles)
CROSS JOIN (SELECT count(*) AS denominator FROM site_profiles WHERE https_resources > 0)
GROUP BY label, denominator
ORDER BY count DESC, label;
