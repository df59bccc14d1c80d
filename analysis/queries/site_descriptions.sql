-- Real sites, by how their home page describes them.
SELECT
    CASE
        WHEN nullif(trim(title), '') IS NOT NULL AND nullif(trim(description), '') IS NOT NULL THEN 'both'
        WHEN nullif(trim(title), '') IS NOT NULL THEN 'title'
        WHEN nullif(trim(description), '') IS NOT NULL THEN 'description'
        WHEN host IN (SELECT host FROM site_homes) THEN 'neither'
        ELSE 'no_home'
    END AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM site_profiles
WHERE kind = 'real'
GROUP BY label
ORDER BY count DESC, label;
