-- Sites, by the version of HTTP in which they answered.
SELECT
    http_version AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM sites
GROUP BY label
ORDER BY count DESC, label;
