-- Sites whose name starts with www, beside 2001.
WITH ours AS (
    SELECT if(starts_with(host, 'www.'), 'www', 'other') AS label, 1 AS amount FROM sites
), theirs AS (
    SELECT place, 'www' AS label, value / 100 AS share FROM census_of_2001 WHERE census_of_2001.label = 'www_names_percent'
)
SELECT * EXCLUDE (place) FROM shares_beside('ours', 'theirs') WHERE label = 'www' ORDER BY place, label;
