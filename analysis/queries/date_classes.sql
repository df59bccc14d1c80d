-- Unique resources, by how far their Last-Modified header can be believed.
WITH labelled AS (SELECT date_class AS label FROM unique_facts)
SELECT * FROM label_shares('labelled') ORDER BY count DESC, label;
