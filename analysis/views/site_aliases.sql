-- Sites whose home page redirects to another site's, or has its digest, with the site that stands for them.
CREATE TABLE site_aliases AS
SELECT
    host,
    first_value(host) OVER (
        PARTITION BY coalesce(digest, url) ORDER BY host <> served_by, last_modified NULLS LAST, url, host
    ) AS alias_of
FROM site_homes
WHERE url IN (SELECT url FROM site_homes WHERE host = served_by)
QUALIFY alias_of <> host;
