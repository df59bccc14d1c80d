-- One row for each site that was crawled in the browser: the `pages` that loaded, the `new_pages` among them that the
-- plain crawl lacks, and whether it was `cut_short` by a limit or a stop.
CREATE VIEW browser_crawl_profiles AS
WITH tried AS (
    SELECT *, outcome = 'ok' AND mime IN ('text/html', 'application/xhtml+xml') AS is_page
    FROM stratum_resources
    WHERE stratum = 'rendered'
)
SELECT
    host,
    count(DISTINCT url) FILTER (is_page) AS pages,
    count(DISTINCT url) FILTER (is_page AND is_new) AS new_pages,
    bool_or(outcome IN ('limit', 'pending')) AS cut_short
FROM tried
GROUP BY host;
