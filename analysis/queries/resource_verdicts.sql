-- Resources and their volume: the unique ones, then the copies and the variants by reason.
SELECT
    coalesce(verdicts.reason, verdict) AS label,
    verdict,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share,
    count(*) FILTER (is_page) AS pages,
    sum(size) AS bytes
FROM (SELECT url, is_page, size FROM found) JOIN verdicts USING (url)
GROUP BY label, verdict
ORDER BY verdict <> 'unique', verdict, count DESC, label;
