-- IPv4 machines that answer in HTTP/1.1, of those whose version is known, beside 2001.
WITH ours AS (
    SELECT label, 1 AS amount FROM machine_servers WHERE trait = 'http_version' AND label IS NOT NULL
), theirs AS (
    SELECT place, '1.1' AS label, value / 100 AS share FROM census_of_2001 WHERE census_of_2001.label = 'http_1_1_percent'
)
SELECT * EXCLUDE (place) FROM shares_beside('ours', 'theirs') WHERE label = '1.1' ORDER BY place, label;
