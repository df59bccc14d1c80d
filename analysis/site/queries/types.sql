-- One host's resources, copies included, by type.
SELECT type_group AS label, count(*) AS count, (sum(count(*)) OVER ())::BIGINT AS denominator, count / denominator AS share
FROM found
WHERE host = $host
GROUP BY label
ORDER BY count DESC, label;
