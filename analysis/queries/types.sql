-- Unique resources and their volume, by the group of the declared type.
WITH labelled AS (SELECT type_group AS label, size FROM unique_facts)
SELECT * FROM volume_shares('labelled') ORDER BY count DESC, label;
