-- References by HTTP(S), embedded objects too, by how they end after redirects.
SELECT
    state::TEXT AS label,
    sum(total) AS count,
    sum(sum(total)) OVER () AS denominator,
    count / denominator AS share,
    coalesce(sum(total) FILTER (internal), 0) AS within_sites,
    sum(CASE WHEN state <> 'unchecked' THEN sum(total) ELSE 0 END) OVER () AS checked,
    CASE WHEN state <> 'unchecked' THEN count / checked END AS checked_share
FROM link_tallies
WHERE state IS NOT NULL
GROUP BY state
ORDER BY state;
