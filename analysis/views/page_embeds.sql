-- The distinct objects that each page, as a hash, embeds. One that is broken weighs nothing.
CREATE TABLE page_embeds AS
SELECT
    source AS page,
    count(*) AS embeds,
    sum(size) AS embedded_bytes,
    count(*) FILTER (size IS NULL AND state <> 'broken') AS unsized_embeds
FROM (
    SELECT DISTINCT source, target, state
    FROM link_steps
    WHERE embedded AND from_page AND NOT from_variant AND scheme IS NULL AND source <> target
)
LEFT JOIN (SELECT id AS target, size FROM resource_facts) USING (target)
GROUP BY source;
