-- Unique pages with each feature: as a share of pages, and as the mean of the sites' own shares.
WITH by_site AS (
    SELECT
        host,
        count(*) AS page_count,
        count(*) FILTER (has_title) AS title,
        count(*) FILTER (has_author) AS author,
        count(*) FILTER (has_description) AS description,
        count(*) FILTER (has_generator) AS generator,
        count(html_version) AS version,
        count(*) FILTER (has_forms) AS forms,
        count(*) FILTER (has_applets) AS applets,
        count(*) FILTER (has_scripts) AS scripts,
        count(*) FILTER (has_tables) AS "tables",
        count(*) FILTER (has_frames) AS frames,
        count(*) FILTER (has_images) AS images
    FROM page_facts
    GROUP BY host
)
SELECT
    label,
    sum(having_it) AS count,
    sum(page_count) AS denominator,
    count / denominator AS share,
    -- A decimal, because the last digits of a sum of floats depend on the order of its terms.
    round(sum((having_it / page_count)::DECIMAL(18, 12))::DOUBLE / count(*), 8) AS site_mean_share,
    count(*) AS site_denominator
FROM (UNPIVOT by_site ON COLUMNS(* EXCLUDE (host, page_count)) INTO NAME label VALUE having_it)
GROUP BY label
ORDER BY count DESC, label;
