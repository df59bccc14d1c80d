-- For each site with near copies: how many of its unique pages they are, and its five originals with most of them.
CREATE TABLE near_copy_profiles AS
SELECT
    host, original, count(*) AS count, sum(size) AS bytes,
    sum(count(*)) OVER site AS site_copies,
    sum(count(*) FILTER (original_host = host)) OVER site AS within,
    any_value(site_pages) AS site_pages
FROM near_copies JOIN (SELECT host, count(*) AS site_pages FROM page_facts GROUP BY host) USING (host)
GROUP BY host, original
WINDOW site AS (PARTITION BY host)
QUALIFY row_number() OVER (PARTITION BY host ORDER BY count DESC, original) <= 5;
