-- The rows of `verdicts` for copies and variants, without the host.
CREATE VIEW set_aside AS
SELECT url, 'copy' AS verdict, reason, copy_of AS counted_as FROM copies
UNION ALL
-- What a variant shows may be a variant in turn: at another name, then another query, then another address.
SELECT url, 'variant', shown.reason, coalesce(copy_of, original)
FROM (
    SELECT variants.url, variants.reason, coalesce(third.variant_of, second.variant_of, variants.variant_of) AS original
    FROM variants
    LEFT JOIN variants AS second ON second.url = variants.variant_of
    LEFT JOIN variants AS third ON third.url = second.variant_of
) AS shown
LEFT JOIN (SELECT url AS original, copy_of FROM copies) USING (original);
