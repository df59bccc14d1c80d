-- One host's ten largest mass edits.
SELECT day * 86400 AS moment, pages AS count, dated AS denominator, pages / dated AS share, count(*) OVER () AS edits
FROM mass_edit_profiles
WHERE host = $host
ORDER BY pages DESC, day
LIMIT 10;
