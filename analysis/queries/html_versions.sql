-- Unique pages, by the version that their doctype states. The label is null where there is none.
WITH labelled AS (SELECT host, html_version AS label FROM page_facts)
SELECT * FROM page_shares('labelled') ORDER BY count DESC, label;
