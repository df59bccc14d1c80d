-- Unique resources, by where their date comes from: a valid Last-Modified, else what the page or its sitemap states.
WITH labelled AS (
    SELECT CASE WHEN last_modified IS NOT NULL THEN 'last_modified' WHEN dated_at IS NOT NULL THEN 'stated' ELSE 'undated' END AS label
    FROM unique_facts
)
SELECT * FROM label_shares('labelled') ORDER BY label;
