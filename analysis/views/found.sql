-- The resources proper: URLs that answered with content. A redirect is not one. `dated_at` is the valid
-- Last-Modified, else the date that the page or its sitemap states.
CREATE VIEW found AS
SELECT
    *,
    CASE
        WHEN list_contains(['text', 'application', 'image', 'audio', 'video'], split_part(mime, '/', 1))
        THEN split_part(mime, '/', 1)
        ELSE 'other'
    END AS type_group,
    coalesce(mime IN ('text/html', 'application/xhtml+xml'), false) AS is_page,
    coalesce(last_modified, stated_date) AS dated_at
FROM discovered
WHERE outcome = 'ok';
