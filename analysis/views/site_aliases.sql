-- Sites whose home page redirects to another site's, or is its copy or variant, with the site that stands for them:
-- one whose home page is its own and no variant, then the one that other hosts refer to most.
CREATE TABLE site_aliases AS
WITH homes AS MATERIALIZED (
    SELECT
        site_homes.host, url, last_modified,
        site_homes.host = served_by AS is_own,
        verdict IS NOT DISTINCT FROM 'variant' AS is_variant,
        coalesce(counted_as, url) AS home
    FROM site_homes LEFT JOIN set_aside USING (url)
    WHERE url IN (SELECT url FROM site_homes WHERE host = served_by)
    QUALIFY count(*) OVER (PARTITION BY home) > 1
)
SELECT
    host,
    first_value(host) OVER (
        PARTITION BY home ORDER BY is_own DESC, is_variant, place NULLS LAST, last_modified NULLS LAST, url, host
    ) AS alias_of
FROM homes LEFT JOIN site_precedence USING (host)
QUALIFY alias_of <> host;
