-- The shares of `accessibility_shares` (as `trait`) in each group of `domain_groups` that has a drawn home page.
-- `sole_domain` names the domain of a group that has only one.
WITH grouped AS (
    SELECT *, if(count(*) OVER (PARTITION BY "grouping", label) = 1, domain, NULL) AS sole_domain FROM domain_groups
), traits AS (
    SELECT
        {"grouping": "grouping", label: grouped.label, sole_domain: sole_domain, trait: trait} AS label,
        undrawn,
        if(trait = 'faults', len(wcag_criteria) > 0, has_accessibility_statement) AS holds
    FROM rendered_sample
    JOIN (SELECT host, domain FROM hosts) USING (host)
    JOIN grouped USING (domain)
    CROSS JOIN (VALUES ('faults'), ('statement')) AS both_traits(trait)
    WHERE is_home
), shares AS (SELECT unnest(label), * EXCLUDE (label) FROM drawn_shares(traits))
FROM shares
ORDER BY "grouping", label IS NULL, denominator + unknown DESC, label, trait;
