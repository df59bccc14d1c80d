-- Unique resources, by how far their Last-Modified header can be believed.
SELECT
    date_class AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM unique_resources
GROUP BY label
ORDER BY count DESC, label;
