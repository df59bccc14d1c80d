-- The plain crawl's verdict `scripts` against the browser. Of the home pages that need scripts, those whose site it
-- `found` and `missed`. Of the home pages of sites that it named, those where it was `false`.
WITH homes AS (
    SELECT undrawn, needs_scripts, host IN (SELECT host FROM unseen_sites WHERE cause = 'scripts') AS is_named
    FROM rendered_sample
    WHERE is_home
), traits AS (
    SELECT label, undrawn, CASE WHEN needs_scripts THEN is_named = (label = 'found') END AS holds
    FROM homes, (VALUES ('found'), ('missed')) AS labels(label)
    WHERE needs_scripts IS NOT false
    UNION ALL
    SELECT 'false', undrawn, NOT needs_scripts FROM homes WHERE is_named
)
FROM drawn_shares(traits)
ORDER BY list_position(['found', 'missed', 'false'], label);
