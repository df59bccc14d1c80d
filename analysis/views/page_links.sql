-- The numbers of `page_profiles`, by hash. Without the texts they are small enough to store.
CREATE TABLE page_links AS
WITH reached AS (
    SELECT page FROM reached_pages
    UNION ALL
    SELECT original FROM site_copies SEMI JOIN reached_pages USING (page)
)
SELECT
    page,
    site,
    is_copy,
    size,
    size + coalesce(embedded_bytes, 0) AS weight,
    coalesce(embeds, 0) AS embeds,
    coalesce(unsized_embeds, 0) AS unsized_embeds,
    coalesce(links_in, 0) AS links_in,
    coalesce(external_links_in, 0) AS external_links_in,
    coalesce(links_out, 0) AS links_out,
    coalesce(internal, 0) AS internal,
    coalesce(links_out - internal, 0) AS external,
    coalesce(broken, 0) AS broken,
    CASE WHEN site IN (SELECT site FROM link_roots) THEN page NOT IN (SELECT page FROM reached) END AS independent
FROM (
    SELECT id AS page, hash(host) AS site, size, is_copy
    FROM resource_facts
    WHERE is_page AND id NOT IN (SELECT hash(url) FROM link_repeats)
)
LEFT JOIN link_counts USING (page, site)
LEFT JOIN link_arrivals USING (page)
LEFT JOIN page_embeds USING (page);
