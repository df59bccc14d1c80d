-- What each crawl beyond the plain one found. Copies are counted, and two crawls may have found the same resource.
SELECT
    stratum,
    crawl,
    bool_and(finished) AS finished,
    count(*) AS discovered,
    count(*) FILTER (outcome = 'ok') AS resources,
    count(*) FILTER (is_new) AS new_resources,
    count(*) FILTER (outcome = 'ok' AND mime IN ('text/html', 'application/xhtml+xml')) AS pages,
    coalesce(sum(size) FILTER (outcome = 'ok'), 0) AS bytes,
    count(DISTINCT host) FILTER (outcome = 'ok') AS sites
FROM stratum_resources
GROUP BY stratum, crawl
ORDER BY list_position(['national', 'focused', 'hidden', 'personal', 'rendered'], stratum), crawl;
