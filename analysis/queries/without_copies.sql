-- The unique pages and the volume of unique resources that remain without the near copies, the foreign mirrors, or
-- both, that were recognised. A row needs its analyses to have run.
WITH removed AS (
    SELECT
        near_copies.url IS NOT NULL AS is_near, mirrored_resources.url IS NOT NULL AS is_mirrored,
        count(*) FILTER (coalesce(is_page, true)) AS count,
        sum(coalesce(near_copies.size, mirrored_resources.size)) AS bytes
    -- An analysis made by an older version may list what is now a variant.
    FROM (FROM near_copies ANTI JOIN variants USING (url)) AS near_copies
    FULL JOIN mirrored_resources ON near_copies.url = mirrored_resources.url
    GROUP BY ALL
), ran AS (
    SELECT bool_or(name = 'near_copies') AS has_near, bool_or(name = 'foreign_mirrors') AS has_mirrors
    FROM enrichment WHERE state = 'done'
), cuts AS (
    SELECT place, label, coalesce(sum(count), 0) AS removed_pages, coalesce(sum(bytes), 0) AS removed_bytes
    FROM (
        VALUES (1, 'all', false, false), (2, 'near', true, false), (3, 'mirrors', false, true), (4, 'both', true, true)
    ) AS t(place, label, less_near, less_mirrors)
    JOIN ran ON (has_near OR has_mirrors) AND (has_near OR NOT less_near) AND (has_mirrors OR NOT less_mirrors)
    LEFT JOIN removed ON (less_near AND is_near) OR (less_mirrors AND is_mirrored)
    GROUP BY ALL
)
SELECT
    label, denominator - removed_pages AS count, denominator, count / denominator AS share,
    bytes_denominator - removed_bytes AS bytes, bytes_denominator, bytes / nullif(bytes_denominator, 0) AS bytes_share,
    removed_pages, removed_bytes, not_compared
FROM cuts CROSS JOIN (
    SELECT
        count(*) FILTER (is_page) AS denominator, coalesce(sum(size), 0) AS bytes_denominator,
        count(*) FILTER (is_page AND NOT has_fingerprint) AS not_compared
    FROM unique_facts
)
WHERE denominator > 0
ORDER BY place;
