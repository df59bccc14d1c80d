-- The URLs of the later census that only the earlier one led to, by outcome.
SELECT outcome AS label, count(*) AS count, sum(count(*)) OVER () AS denominator, count / denominator AS share
FROM resources ANTI JOIN reached ON id = hash(url)
WHERE stratum = 'surface'
GROUP BY label
ORDER BY count DESC, label;
