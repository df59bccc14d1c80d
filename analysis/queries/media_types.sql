-- Unique resources and their volume, by declared type and subtype.
WITH labelled AS (SELECT mime AS label, size FROM unique_facts)
SELECT * FROM volume_shares('labelled') ORDER BY count DESC, label;
