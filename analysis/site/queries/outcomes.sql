-- One host's discovered URLs, by outcome.
SELECT outcome AS label, count(*) AS count, (sum(count(*)) OVER ())::BIGINT AS denominator, count / denominator AS share
FROM discovered
WHERE host = $host
GROUP BY label
ORDER BY count DESC, label;
