-- URLs that got no usable answer, by the kind of failure.
SELECT
    error AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM discovered
WHERE outcome = 'network_error'
GROUP BY label
ORDER BY count DESC, label;
