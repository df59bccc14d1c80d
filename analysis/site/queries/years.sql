-- One host's resources, copies included, by year of last modification.
SELECT
    coalesce(year::VARCHAR, 'undated') AS label,
    count(*) AS count,
    (sum(count(*)) OVER ())::BIGINT AS denominator,
    count / denominator AS share
FROM found
WHERE host = $host
GROUP BY year
ORDER BY year DESC NULLS LAST;
