-- Pages by version of HTML, beside 2001.
WITH ours AS (
    SELECT
        CASE WHEN label IS NULL THEN 'none' WHEN label IN ('4.0', '4.01') THEN '4.0' WHEN label = '3.2' THEN label ELSE 'other' END AS label,
        count AS amount
    FROM classes_of_2001
    WHERE topic = 'versions'
), theirs AS (
    SELECT place, label, value / 100 AS share FROM census_of_2001 WHERE topic = 'html_version_percent'
)
SELECT * EXCLUDE (place) FROM shares_beside('ours', 'theirs') ORDER BY place, label;
