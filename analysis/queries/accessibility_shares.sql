-- The share of home pages where axe-core finds `faults` against a WCAG criterion, and that link to a `statement`.
WITH traits AS (
    SELECT
        undrawn,
        unnest([
            {label: 'faults', holds: len(wcag_criteria) > 0}, {label: 'statement', holds: has_accessibility_statement}
        ], recursive := true)
    FROM rendered_sample
    WHERE is_home
)
FROM drawn_shares(traits)
ORDER BY label;
