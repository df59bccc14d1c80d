-- The home pages of sites, as hashes: where `/` leads, by either scheme, if that is a page of the same site.
CREATE TABLE link_roots AS
SELECT DISTINCT site, page
FROM (
    SELECT hash(root_urls.host) AS site, coalesce(finish, hash(url)) AS page
    FROM root_urls LEFT JOIN link_redirects ON start = hash(url)
)
SEMI JOIN (SELECT hash(host) AS site, id AS page FROM resource_facts WHERE is_page) USING (site, page);
