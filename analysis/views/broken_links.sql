-- Each reference that ends in a 404, a 410 or a name that does not exist, which is its `cause`. `target` is as linked,
-- and `ends_at` is where its redirects lead. Those of variants are left out, and totals leave out those of `is_copy`.
CREATE VIEW broken_links AS
WITH broken AS MATERIALIZED (
    SELECT source, target, redirected_from, embedded FROM link_steps WHERE state = 'broken' AND NOT from_variant
)
SELECT
    referrer.url AS source,
    coalesce(linked.url, failed.url) AS target,
    if(failed.status IN (404, 410), failed.status::TEXT, 'nxdomain') AS cause,
    if(linked.url IS NOT NULL, failed.url, NULL) AS ends_at,
    embedded AS is_embedded,
    link_copies.source IS NOT NULL AS is_copy,
    referrer.host
FROM broken
JOIN resource_facts AS referrer ON referrer.id = broken.source
JOIN (FROM discovered WHERE outcome <> 'ok') AS failed ON hash(failed.url) = broken.target
LEFT JOIN (FROM discovered WHERE outcome = 'redirect') AS linked ON hash(linked.url) = redirected_from
LEFT JOIN link_copies ON link_copies.source = broken.source;
