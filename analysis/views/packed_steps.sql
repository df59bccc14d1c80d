-- The references to their source's own scheme, host and port. They are most of `link_steps`, which unpacks them: a
-- column of booleans takes as long to store as `bits`, which holds five.
CREATE TABLE packed_steps AS
SELECT
    source, site,
    coalesce(target, start) AS target,
    CASE WHEN target <> start THEN start END AS redirected_from,
    state,
    source_bits | embed_bit | coalesce(target_bits, 0) AS bits
FROM (
    SELECT hash(source) AS source, hash(target) AS start, (kind = 'embed')::UTINYINT * 4 AS embed_bit
    FROM links
    WHERE stays_at_origin(source, target)
)
JOIN (SELECT source, site, from_page::UTINYINT + from_variant::UTINYINT * 2 AS source_bits FROM link_sources) USING (source)
LEFT JOIN (
    SELECT start, target, state, (to_page IS true)::UTINYINT * 8 + leaves::UTINYINT * 16 AS target_bits FROM link_ends
) USING (start);
