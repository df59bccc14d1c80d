-- Hosts that are a site in either census, by what became of them.
SELECT change, detail, count(*) AS count, sum(count(*)) OVER () AS denominator, count / denominator AS share
FROM site_changes
GROUP BY change, detail
ORDER BY change, detail;
