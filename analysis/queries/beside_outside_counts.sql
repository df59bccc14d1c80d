-- Registered domains and hosts by an outside count, beside the live domains and the sites of this census. A sample
-- is not compared.
SELECT
    kind AS label,
    CASE WHEN is_sample THEN NULL WHEN kind = 'domains' THEN live_domains ELSE site_count END AS ours,
    total AS denominator,
    ours / total AS share
FROM outside_counts
CROSS JOIN coverage_facts
CROSS JOIN (SELECT count(DISTINCT domain) AS live_domains, count(*) AS site_count FROM sites)
ORDER BY label;
