-- URLs that ended in an error, by the step of the crawl in which they did and by kind.
SELECT
    strftime(make_timestamp(floor(epoch(settled_at) / width)::BIGINT * width * 1000000), '%Y-%m-%d %H:%M:%S') AS label,
    CASE WHEN outcome = 'http_error' THEN 'http' ELSE coalesce(error, 'socket') END AS kind,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM discovered, (SELECT min(step_seconds) AS width FROM crawl_steps)
WHERE outcome IN ('http_error', 'network_error') AND settled_at IS NOT NULL
GROUP BY label, kind
ORDER BY label, kind;
