-- Every reference that a resource makes, taken to the end of its redirects, with URLs and hosts as 64-bit hashes.
-- A link is a reference by HTTP(S) that does not embed. One that ends at another name of its own site is internal.
CREATE VIEW link_steps AS
FROM outward_steps
UNION ALL BY NAME
SELECT
    source, site, target, redirected_from,
    site AS target_site,
    bits & 1 > 0 AS from_page,
    bits & 2 > 0 AS from_variant,
    bits & 4 > 0 AS embedded,
    bits & 4 = 0 AS is_link,
    bits & 8 > 0 AS to_page,
    true AS internal,
    coalesce(state, 'unchecked'::ENUM('working', 'broken', 'unreachable', 'unchecked')) AS state
FROM packed_steps
WHERE bits < 16;
