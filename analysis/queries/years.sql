-- Unique resources and their volume, by year of last change: a valid Last-Modified, else the date that a page states.
WITH labelled AS (SELECT coalesce(year(dated_at)::VARCHAR, 'undated') AS label, size FROM unique_facts)
SELECT * FROM volume_shares('labelled') ORDER BY label;
