-- IPv4 machines by server software, beside 2001.
WITH ours AS (
    SELECT
        CASE WHEN label IS NULL THEN 'unknown' WHEN label IN ('Apache', 'Microsoft', 'Netscape') THEN label ELSE 'other' END AS label,
        1 AS amount
    FROM machine_servers
    WHERE trait = 'software'
), theirs AS (
    SELECT place, label, value / 100 AS share FROM census_of_2001 WHERE topic = 'server_software_percent'
)
SELECT * EXCLUDE (place) FROM stated_beside('ours', 'theirs') ORDER BY place, label;
