-- Distinct declared types and subtypes among the unique resources of each year, out of all that were seen.
WITH seen AS (
    SELECT DISTINCT coalesce(year(dated_at)::VARCHAR, 'undated') AS label, mime
    FROM unique_facts
    WHERE mime IS NOT NULL
)
SELECT label, count(*) AS count, any_value(subtypes) AS denominator, count / denominator AS share
FROM seen, (SELECT count(DISTINCT mime) AS subtypes FROM seen)
GROUP BY label
ORDER BY label;
