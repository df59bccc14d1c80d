-- The domains whose use changed, by what it was and what it is. One whose use is unknown in either survey is left out.
SELECT earlier.use AS before, later.use AS now, count(*) AS count
FROM earlier_domains AS earlier JOIN domains AS later USING (domain)
WHERE earlier.use <> later.use AND is_seen(earlier.use) AND is_seen(later.use)
GROUP BY earlier.use, later.use
ORDER BY count DESC, before, now;
