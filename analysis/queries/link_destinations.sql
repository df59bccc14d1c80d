-- Links that leave their site, by the top-level domain where they end. `none` is an IP address or a bare name.
SELECT
    CASE WHEN tld = '' THEN 'none' ELSE '.' || tld END AS label,
    sum(total) AS count,
    sum(sum(total)) OVER () AS denominator,
    count / denominator AS share
FROM link_tallies
WHERE is_link AND NOT internal
GROUP BY label
ORDER BY count DESC, label;
