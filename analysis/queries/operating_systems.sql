-- Sites, by the operating system that their Server header tells. The label is null where it does not.
SELECT
    os AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM sites
GROUP BY label
ORDER BY count DESC, label;
