-- The share of home pages that ask for each of the 50 commonest third parties.
WITH homes AS (FROM rendered_sample WHERE is_home),
commonest AS (
    SELECT label FROM (SELECT unnest(list_distinct(third_parties)) AS label FROM homes)
    GROUP BY label ORDER BY count(*) DESC, label LIMIT 50
),
traits AS (SELECT label, undrawn, list_contains(third_parties, label) AS holds FROM homes, commonest)
SELECT label AS third_party, * EXCLUDE (label)
FROM drawn_shares(traits)
ORDER BY count DESC, third_party;
