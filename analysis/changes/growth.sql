-- Growth is new less gone. The new ones that the earlier census could not see, `unseen_before`, are not gained, and the
-- `unknown` are not lost.
WITH fates AS (
    SELECT 'sites' AS label, change, hash(host) IN (SELECT site FROM url_fates WHERE change = 'new' AND is_known) AS is_known
    FROM site_changes
    UNION ALL
    SELECT 'resources', change, is_known FROM url_fates
)
SELECT
    label,
    count(*) FILTER (change = 'new') AS "new",
    count(*) FILTER (change = 'new' AND NOT is_known) AS unseen_before,
    count(*) FILTER (change = 'gone') AS gone,
    count(*) FILTER (change = 'unknown') AS "unknown",
    "new" - unseen_before - gone AS growth
FROM (VALUES ('sites'), ('resources')) AS labels(label) LEFT JOIN fates USING (label)
GROUP BY label
ORDER BY label;
