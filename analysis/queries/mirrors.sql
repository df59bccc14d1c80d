-- Real sites of which at least half the compared bodies, and at least two, are copies of one other site's. What is
-- counted on an alias is here the original's, if that has it too.
WITH compared AS (
    SELECT host, count(*) AS denominator FROM site_contents WHERE is_comparable GROUP BY host
), copied AS (
    SELECT host, content FROM site_contents WHERE NOT is_original
), owners AS (
    SELECT counted.content, coalesce(copied.host, counted.host) AS original
    FROM (FROM site_contents SEMI JOIN copied USING (content) WHERE is_original) AS counted
    LEFT JOIN site_aliases ON site_aliases.host = counted.host
    LEFT JOIN copied ON copied.content = counted.content AND copied.host = alias_of
), shared AS (
    SELECT host, original, count(*) AS count, sum(size) AS bytes
    FROM site_contents JOIN owners USING (content)
    WHERE host <> original
    GROUP BY ALL
)
SELECT
    host AS label, original, count, denominator, count / denominator AS share, shared.bytes,
    limited OR unfinished AS limited
FROM shared JOIN compared USING (host) JOIN site_profiles USING (host)
WHERE kind = 'real' AND count >= 2 AND share >= 0.5
ORDER BY count DESC, label, original;
