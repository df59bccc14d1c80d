-- A host's home page as the browser loaded it, with its thumbnail and what the browser's crawl of the site found.
SELECT rendered_pages.*, jpeg, pages, new_pages, cut_short
FROM rendered_pages
LEFT JOIN rendered_thumbnails USING (host)
LEFT JOIN browser_crawl_profiles USING (host)
WHERE host = $host AND is_home
ORDER BY outcome <> 'ok', url
LIMIT 1;
