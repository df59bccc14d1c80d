-- What figures count of each resource. `id` is the hash of its URL, and `segments` are those of a page's path: 0 for
-- `/`, and 2 for `/a/b` or `/a/b/`. A pass over it costs a tenth of one over the snapshot.
CREATE TABLE resource_facts AS
SELECT
    id, url, host, body,
    id IN (SELECT hash(url) FROM variants) AS is_variant,
    id IN (SELECT hash(url) FROM copies) AS is_copy,
    digest IS NOT NULL AS has_digest,
    text_fingerprint IS NOT NULL AS has_fingerprint,
    split_part(url, ':', 1) AS scheme,
    CASE WHEN is_page THEN len(string_split(regexp_replace(split_part(url, '?', 1), '/+$', ''), '/')) - 3 END AS segments,
    mime, type_group, is_page, size, settled_at, last_modified, dated_at, date_class, tls_fault, html_version, generator,
    has_title, has_author, has_description, has_generator, has_forms, has_applets, has_scripts, has_tables, has_frames,
    has_images
FROM keyed_resources;
