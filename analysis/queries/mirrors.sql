-- Real sites of which at least half the compared bodies, and at least two, are copies of one other site's. The original
-- of a body is a site that is no alias, then the one with the earliest date, then the one that others refer to most.
WITH compared AS (
    SELECT host, count(*) AS denominator FROM site_contents WHERE is_comparable GROUP BY host
), owned AS (
    SELECT
        host, size,
        first_value(host) OVER (
            PARTITION BY content ORDER BY alias_of IS NOT NULL, dated_at NULLS LAST, place NULLS LAST, is_original DESC, host
        ) AS original
    FROM site_contents LEFT JOIN site_aliases USING (host) LEFT JOIN site_precedence USING (host)
    WHERE content IN (SELECT content FROM site_contents WHERE NOT is_original)
), shared AS (
    SELECT host, original, count(*) AS count, sum(size) AS bytes FROM owned WHERE host <> original GROUP BY ALL
)
SELECT
    host AS label, original, count, denominator, count / denominator AS share, shared.bytes,
    limited OR unfinished AS limited
FROM shared JOIN compared USING (host) JOIN site_profiles USING (host)
WHERE kind = 'real' AND count >= 2 AND share >= 0.5
ORDER BY count DESC, label, original;
