-- IPv4 machines by the operating system that they state, beside 2001.
WITH ours AS (
    SELECT
        CASE WHEN label IS NULL THEN 'unknown' WHEN label IN ('Windows', 'Linux') THEN label ELSE 'Unix' END AS label,
        1 AS amount
    FROM machine_servers
    WHERE trait = 'os'
), theirs AS (
    SELECT place, label, value / 100 AS share FROM census_of_2001 WHERE topic = 'operating_system_percent'
)
SELECT * EXCLUDE (place) FROM stated_beside('ours', 'theirs') ORDER BY place, label;
