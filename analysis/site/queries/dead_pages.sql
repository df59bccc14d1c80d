-- The ten oldest of one host's pages that are probably dead.
SELECT url, day * 86400 AS moment, count(*) OVER () AS dead
FROM dead_page_profiles
WHERE host = $host
ORDER BY day, url
LIMIT 10;
