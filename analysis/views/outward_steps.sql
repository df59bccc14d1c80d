-- The rows of `link_steps` that name another scheme, host or port, or are redirected to another host.
CREATE TABLE outward_steps AS
WITH written AS (
    SELECT source, start, embedded, scheme, host FROM outward_links
    UNION ALL
    SELECT source, redirected_from, bits & 4 > 0, NULL, NULL FROM packed_steps WHERE bits & 16 > 0
), followed AS (
    SELECT
        source, site, site_name, from_page, from_variant, embedded, scheme, start, finish,
        coalesce(link_redirects.host, written.host) AS end_host
    FROM written
    JOIN link_sources USING (source)
    JOIN (SELECT hash(host) AS site, hash(name) AS site_name FROM site_names) USING (site)
    LEFT JOIN link_redirects USING (start)
), placed AS (
    SELECT
        followed.*,
        CASE
            WHEN scheme IS NOT NULL THEN NULL
            WHEN hash(coalesce(name, bare_name(end_host))) = site_name THEN site
            ELSE hash(end_host)
        END AS target_site,
        CASE WHEN target_site <> site AND NOT embedded THEN
            regexp_extract(end_host, '\.([a-z][a-z-]*|xn--[a-z0-9-]+)\.?$', 1)
        END AS tld
    FROM followed LEFT JOIN site_names ON host = end_host
)
SELECT
    source, site, from_page, from_variant,
    coalesce(finish, start) AS target,
    if(finish IS NOT NULL, start, NULL) AS redirected_from,
    target_site, embedded,
    scheme, -- Null for HTTP and HTTPS.
    tld, -- Of a link that leaves its site. Empty where the host has none.
    scheme IS NULL AND NOT embedded AS is_link,
    coalesce(target_site = site, false) AS internal,
    coalesce(to_page, false) AS to_page,
    CASE WHEN scheme IS NULL THEN coalesce(state, 'unchecked') END::ENUM('working', 'broken', 'unreachable', 'unchecked') AS state
FROM placed LEFT JOIN link_ends USING (start);
