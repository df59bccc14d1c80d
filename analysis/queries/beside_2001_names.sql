-- IPv4 machines by the number of sites on each, beside 2001.
WITH ours AS (
    SELECT class_of_names(names) AS label, 1 AS amount FROM machines WHERE NOT is_ipv6
), theirs AS (
    SELECT place, label, value / sum(value) OVER () AS share FROM census_of_2001 WHERE topic = 'names_per_address'
)
SELECT * EXCLUDE (place) FROM shares_beside('ours', 'theirs') ORDER BY place, label;
