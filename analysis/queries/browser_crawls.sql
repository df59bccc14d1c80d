-- Each site that was crawled in the browser, with its pages there and its `plain_pages`, the largest first.
SELECT host, coalesce(plain_pages, 0) AS plain_pages, pages, new_pages, cut_short
FROM browser_crawl_profiles
LEFT JOIN (
    SELECT host, count(*) AS plain_pages FROM found WHERE mime IN ('text/html', 'application/xhtml+xml') GROUP BY host
) USING (host)
ORDER BY pages DESC, host;
