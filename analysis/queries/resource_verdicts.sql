-- Resources and their volume: the unique ones, then the copies and the variants by reason.
SELECT
    coalesce(reason, verdict) AS label,
    verdict,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share,
    count(*) FILTER (is_page) AS pages,
    sum(size) AS bytes
FROM (
    SELECT coalesce(verdict, 'unique') AS verdict, reason, is_page, size
    FROM resource_facts LEFT JOIN set_aside ON id = hash(set_aside.url)
)
GROUP BY label, verdict
ORDER BY verdict <> 'unique', verdict, count DESC, label;
