-- Unique pages, by their generator meta tag less its version. The label is null where there is none.
WITH labelled AS (SELECT host, regexp_replace(generator, '[\s/]+[vV]?\d.*', '') AS label FROM page_facts)
SELECT * FROM page_shares('labelled') ORDER BY count DESC, label;
