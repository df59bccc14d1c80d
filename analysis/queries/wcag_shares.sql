-- The share of home pages where axe-core finds a fault against each WCAG success criterion.
WITH homes AS (FROM rendered_sample WHERE is_home),
traits AS (
    SELECT label, undrawn, list_contains(wcag_criteria, label) AS holds
    FROM homes, (SELECT DISTINCT unnest(wcag_criteria) AS label FROM homes)
)
FROM drawn_shares(traits)
ORDER BY count DESC, label;
