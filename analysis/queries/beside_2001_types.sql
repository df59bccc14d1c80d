-- Resources by type, beside 2001.
WITH ours AS (
    SELECT label, count AS amount FROM classes_of_2001 WHERE topic = 'types'
), theirs AS (
    SELECT place, split_part(topic, '.', 2) AS label, value / 100 AS share
    FROM census_of_2001
    WHERE starts_with(topic, 'by_type_percent') AND census_of_2001.label = 'count'
)
SELECT * EXCLUDE (place) FROM shares_beside('ours', 'theirs') ORDER BY place, label;
