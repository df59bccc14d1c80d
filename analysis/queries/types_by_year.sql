-- Unique resources and their volume, by year of last modification and type group.
SELECT
    coalesce(year(dated_at)::VARCHAR, 'undated') AS label,
    type_group AS kind,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share,
    sum(size) AS bytes,
    sum(sum(size)) OVER () AS bytes_denominator,
    bytes / nullif(bytes_denominator, 0) AS bytes_share,
    count(*) FILTER (size IS NULL) AS unknown_sizes,
    sum(count(*) FILTER (size IS NULL)) OVER () AS all_unknown_sizes
FROM unique_facts
GROUP BY label, kind
ORDER BY label, kind;
