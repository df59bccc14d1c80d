-- The site on which most of one host's pages are counted, if at least half of them are counted elsewhere.
-- It `stands_in` for the host if those pages are at least half of each of the two.
WITH own AS (
    SELECT DISTINCT coalesce(counted_as, url) AS page, split_part(split_part(page, '/', 3), ':', 1) AS holder
    FROM found
    WHERE host = $host AND is_page AND verdict <> 'variant'
)
SELECT
    holder AS host,
    count(*) AS count,
    own_pages,
    2 * count >= greatest(own_pages, any_value(site_profiles.pages)) AS stands_in
FROM own JOIN site_profiles ON holder = site_profiles.host, (SELECT count(*) AS own_pages FROM own)
WHERE holder <> $host
GROUP BY holder, own_pages
QUALIFY 2 * sum(count(*)) OVER () >= own_pages
ORDER BY count DESC, holder
LIMIT 1;
