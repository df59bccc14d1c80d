-- Sites, by the first product in their Server header. The label is null where they name none.
SELECT
    software AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM sites
GROUP BY label
ORDER BY count DESC, label;
