-- The home pages of sites, as hashes: where `/` leads, by either scheme, if that is a page of the same site.
CREATE TABLE link_roots AS
SELECT DISTINCT site, page
FROM (
    SELECT hash(discovered.host) AS site, coalesce(finish, hash(url)) AS page
    FROM discovered LEFT JOIN link_redirects ON start = hash(url)
    WHERE regexp_full_match(url, 'https?://[^/]+/')
)
SEMI JOIN (SELECT hash(host) AS site, hash(url) AS page FROM found WHERE is_page) USING (site, page);
