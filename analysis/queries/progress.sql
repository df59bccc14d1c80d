-- The crawl step by step. `discovered`, `downloaded` and `unique_resources` are running totals, and a body is unique
-- from its first download. Requests include robots.txt and retries. Rates are over the whole step.
WITH pace AS (
    SELECT min(step_seconds) AS width FROM crawl_steps
), met AS (
    SELECT floor(epoch(discovered_at) / width) AS step, count(*) AS urls FROM discovered, pace GROUP BY step
), fetched AS (
    SELECT floor(epoch(settled_at) / width) AS step, count(*) AS urls FROM resource_facts, pace GROUP BY step
), novel AS (
    SELECT floor(epoch(first_at) / width) AS step, count(*) AS urls
    FROM (
        SELECT min(settled_at) AS first_at FROM resource_facts WHERE NOT is_variant GROUP BY body
    ), pace
    GROUP BY step
), traffic AS (
    SELECT floor(epoch(started_at) / width) AS step, count(*) AS sent, sum(bytes) AS received
    FROM transactions, pace
    GROUP BY step
)
SELECT
    strftime(make_timestamp(crawl_steps.step * step_seconds * 1000000), '%Y-%m-%d %H:%M:%S') AS label,
    step_seconds,
    sum(coalesce(met.urls, 0)) OVER so_far AS discovered,
    sum(coalesce(fetched.urls, 0)) OVER so_far AS downloaded,
    sum(coalesce(novel.urls, 0)) OVER so_far AS unique_resources,
    coalesce(sent, 0) AS requests,
    coalesce(received, 0) AS bytes,
    requests / step_seconds AS requests_per_second,
    8 * bytes / 1e6 / step_seconds AS megabits_per_second,
    crawl_seconds
FROM crawl_steps
LEFT JOIN met ON met.step = crawl_steps.step
LEFT JOIN fetched ON fetched.step = crawl_steps.step
LEFT JOIN novel ON novel.step = crawl_steps.step
LEFT JOIN traffic ON traffic.step = crawl_steps.step
WINDOW so_far AS (ORDER BY crawl_steps.step)
ORDER BY label;
