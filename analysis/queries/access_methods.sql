-- Unique resources and their volume, by the scheme that they were fetched with.
SELECT
    scheme AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share,
    sum(size) AS bytes,
    sum(sum(size)) OVER () AS bytes_denominator,
    bytes / nullif(bytes_denominator, 0) AS bytes_share,
    count(*) FILTER (size IS NULL) AS unknown_sizes,
    count(*) FILTER (is_page) AS page_count
FROM unique_facts
GROUP BY label
ORDER BY count DESC, label;
