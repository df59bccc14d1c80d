-- One row a site. `pages` and `bytes` leave out variants, and count the site's own copies once. Copies of other sites'
-- resources count too.
CREATE TABLE site_profiles AS
WITH held AS (
    SELECT
        host,
        count(*) AS unique_resources,
        count(*) FILTER (is_page) AS pages,
        sum(size) AS bytes,
        count(*) FILTER (size IS NULL) AS unknown_sizes,
        count(*) FILTER (is_page AND has_description) / nullif(count(*) FILTER (is_page), 0) AS described_share
    FROM site_contents
    GROUP BY host
), given_up AS (
    -- Sites whose server stopped answering, robots.txt too, at a scheme and port that had given resources.
    SELECT DISTINCT failed.host
    FROM found JOIN (
        SELECT DISTINCT host, regexp_extract(url, '^[^/]*//[^/]*') || '/' AS origin
        FROM discovered
        WHERE reason = 'robots_unavailable'
    ) AS failed ON found.host = failed.host AND starts_with(url, origin)
), visited AS (
    SELECT
        host,
        count(*) FILTER (outcome IN ('ok', 'redirect'))
            / count(*) FILTER (outcome IN ('ok', 'redirect', 'http_error', 'network_error')) AS reliability,
        -- What was taken for a trap may be a long run of honest pages.
        bool_or(
            outcome IN ('limit', 'blocked') OR reason IS NOT DISTINCT FROM 'denied'
            OR outcome = 'trap' AND reason IS DISTINCT FROM 'redirects'
        ) AS limited,
        bool_or(outcome = 'pending') AS unfinished
    FROM discovered
    GROUP BY host
), served AS (
    SELECT
        host,
        count(*) AS resources,
        count(*) FILTER (is_variant) AS variants,
        max(segments) FILTER (NOT is_variant) AS depth,
        count(*) FILTER (scheme = 'https') AS https_resources,
        list_sort(list_distinct(string_split(string_agg(DISTINCT tls_fault, ';'), ';'))) AS tls_faults
    FROM resource_facts
    GROUP BY host
), asked AS (
    SELECT
        host,
        count(*) AS requests,
        count(*) FILTER (answered) / count(*) AS availability
    FROM site_requests
    GROUP BY host
), timed AS (
    SELECT host AS label, seconds AS value FROM site_requests
)
SELECT
    host, domain, provider, provider_name, kind, alias_of, title, description,
    served.resources, served.variants,
    coalesce(held.unique_resources, 0) AS unique_resources, coalesce(held.pages, 0) AS pages,
    if(held.host IS NULL, 0, bytes) AS bytes, coalesce(unknown_sizes, 0) AS unknown_sizes,
    depth, described_share, reliability,
    coalesce(requests, 0) AS requests, availability, access_seconds,
    https_resources, array_to_string(tls_faults, ';') AS tls_faults,
    CASE
        WHEN contains(array_to_string(addresses, ' '), ':') THEN true
        WHEN len(addresses) > 0 AND dns_status IS NULL THEN false
    END AS has_ipv6,
    software, limited OR host IN (FROM given_up) AS limited, unfinished, unseen
FROM sites
JOIN visited USING (host)
JOIN served USING (host)
JOIN site_kinds USING (host)
LEFT JOIN (SELECT host, cause AS unseen FROM unseen_sites) USING (host)
LEFT JOIN held USING (host)
LEFT JOIN asked USING (host)
LEFT JOIN (SELECT label AS host, median AS access_seconds FROM label_medians('timed')) USING (host)
LEFT JOIN site_providers USING (host)
LEFT JOIN site_aliases USING (host)
LEFT JOIN (SELECT host, title, description FROM site_homes) USING (host);
