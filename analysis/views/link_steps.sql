-- Every reference that a resource makes, taken to the end of its redirects. It is the one pass over the links, and
-- keeps URLs and hosts as 64-bit hashes. A link is a reference by HTTP(S) that does not embed. One that ends at
-- another name of its own site is internal.
CREATE TABLE link_steps AS
WITH referrers AS (
    SELECT
        hash(url) AS source, hash(host) AS site, hash(name) AS site_name, is_page AS from_page,
        variant IS NOT NULL AS from_variant
    FROM found JOIN site_names USING (host) LEFT JOIN (SELECT hash(url) AS variant FROM link_repeats) ON variant = hash(url)
), requested AS (
    SELECT
        hash(url) AS target,
        CASE
            WHEN outcome = 'ok' THEN 'working'
            WHEN status IN (404, 410) OR dns_status = 'nxdomain' THEN 'broken'
            ELSE 'unreachable'
        END::ENUM('working', 'broken', 'unreachable', 'unchecked') AS state,
        outcome = 'ok' AND mime IN ('text/html', 'application/xhtml+xml') AS to_page
    FROM discovered
    WHERE outcome IN ('ok', 'redirect', 'http_error', 'network_error')
), written AS (
    SELECT
        hash(source) AS source,
        hash(target) AS start,
        kind = 'embed' AS embedded,
        CASE WHEN NOT (target LIKE 'http://%' OR target LIKE 'https://%') THEN split_part(target, ':', 1) END AS scheme,
        -- Most targets begin as their source does, up to the path. Their host is left null, which saves parsing it.
        CASE WHEN NOT starts_with(target, regexp_extract(source, '^[^/]*//[^/]*/')) THEN
            split_part(split_part(target, '/', 3), ':', 1)
        END AS host
    FROM links
), followed AS (
    SELECT
        source, site, site_name, from_page, from_variant, embedded, scheme,
        coalesce(finish, start) AS target,
        if(finish IS NOT NULL, start, NULL) AS redirected_from,
        coalesce(link_redirects.host, written.host) AS end_host
    FROM written JOIN referrers USING (source) LEFT JOIN link_redirects USING (start)
), placed AS (
    SELECT
        followed.*,
        CASE
            WHEN scheme IS NOT NULL THEN NULL
            WHEN end_host IS NULL OR hash(coalesce(name, bare_name(end_host))) = site_name THEN site
            ELSE hash(end_host)
        END AS target_site,
        CASE WHEN target_site <> site AND NOT embedded THEN
            regexp_extract(end_host, '\.([a-z][a-z-]*|xn--[a-z0-9-]+)\.?$', 1)
        END AS tld
    FROM followed LEFT JOIN site_names ON host = end_host
)
SELECT
    source, site, from_page, from_variant, target, redirected_from, target_site, embedded,
    scheme, -- Null for HTTP and HTTPS.
    tld, -- Of a link that leaves its site. Empty where the host has none.
    scheme IS NULL AND NOT embedded AS is_link,
    coalesce(target_site = site, false) AS internal,
    coalesce(to_page, false) AS to_page,
    CASE WHEN scheme IS NULL THEN coalesce(state, 'unchecked') END::ENUM('working', 'broken', 'unreachable', 'unchecked') AS state
FROM placed LEFT JOIN requested USING (target);
