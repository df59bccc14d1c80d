-- Pages with each feature, beside 2001.
SELECT
    label,
    share AS now,
    value / (SELECT value FROM census_of_2001 WHERE label = 'html_pages') AS "then",
    denominator
FROM classes_of_2001 AS ours JOIN census_of_2001 AS theirs USING (label)
WHERE ours.topic = 'features' AND theirs.topic = 'html_features'
ORDER BY count DESC, label;
