-- URLs that were answered with an error, by HTTP status.
SELECT
    status::VARCHAR AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM discovered
WHERE outcome = 'http_error'
GROUP BY label
ORDER BY count DESC, label;
