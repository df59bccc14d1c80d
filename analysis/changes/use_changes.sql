-- Each use before and now, among the domains whose use is known in both surveys.
WITH paired AS (
    SELECT earlier.use AS was, later.use AS became
    FROM earlier_domains AS earlier JOIN domains AS later USING (domain)
    WHERE is_seen(earlier.use) AND is_seen(later.use)
)
SELECT
    label,
    count(*) AS denominator,
    count(*) FILTER (was = label) AS before,
    count(*) FILTER (became = label) AS now,
    count(*) FILTER (was <> label AND became = label) AS gained,
    count(*) FILTER (was = label AND became <> label) AS lost,
    round(100 * (now - before) / denominator, 6) AS points
FROM paired CROSS JOIN (SELECT was AS label FROM paired UNION SELECT became FROM paired)
GROUP BY label
ORDER BY now DESC, label;
