-- The resources on the definitions of 2001 by `topic`: `types`, `years` and `ages` divide all of them, and `features` and
-- `versions` the pages.
CREATE TABLE classes_of_2001 AS
WITH cells AS (
    SELECT 'types' AS topic, type_group AS label, true AS counts, number, volume FROM resources_of_2001
    UNION ALL
    SELECT 'years', coalesce(year::VARCHAR, 'undated'), true, number, volume FROM resources_of_2001
    UNION ALL
    SELECT 'ages', coalesce(age::VARCHAR, 'undated'), true, number, volume FROM resources_of_2001
    UNION ALL
    SELECT 'versions', html_version, true, number, volume FROM resources_of_2001 WHERE is_page
    UNION ALL
    SELECT 'features', label, counts, number, volume
    FROM resources_of_2001, LATERAL (
        VALUES
            ('title', has_title), ('author', has_author), ('description', has_description),
            ('generator', has_generator), ('version', html_version IS NOT NULL), ('forms', has_forms),
            ('applets', has_applets), ('scripts', has_scripts), ('tables', has_tables), ('frames', has_frames),
            ('images', has_images)
    ) AS features(label, counts)
    WHERE is_page
)
SELECT
    topic,
    label,
    coalesce(sum(number) FILTER (counts), 0) AS count,
    if(topic = 'features', sum(number), sum(sum(number)) OVER (PARTITION BY topic)) AS denominator,
    count / denominator AS share,
    sum(volume) FILTER (counts) AS bytes
FROM cells
GROUP BY topic, label;
