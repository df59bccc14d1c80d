-- Resources by age at the visit, in the classes that the calendar years of 2001 amount to.
WITH ours AS (
    SELECT label, count AS amount FROM classes_of_2001 WHERE topic = 'ages'
), theirs AS (
    SELECT
        0 AS place,
        coalesce((2001 - try_cast(regexp_extract(topic, '\d{4}') AS INTEGER))::VARCHAR, 'undated') AS label,
        value / 100 AS share
    FROM census_of_2001
    WHERE starts_with(topic, 'by_year_percent') AND census_of_2001.label = 'count'
)
SELECT * EXCLUDE (place) FROM shares_beside('ours', 'theirs') ORDER BY place, label;
