-- The `number` and `volume` of resources that are alike, on the definitions of 2001: one for each body, variants
-- included, dated by Last-Modified alone. That census gave calendar years, and its middle was 1 August, day 212. So `age`
-- is 0 up to 212 days before the visit and grows by one each year to 5, whatever the date of this census.
CREATE TABLE resources_of_2001 AS
WITH repeated AS (
    SELECT body FROM resource_facts GROUP BY body HAVING count(*) > 1
), later AS (
    SELECT id
    FROM resource_facts SEMI JOIN repeated USING (body)
    QUALIFY row_number() OVER (PARTITION BY body ORDER BY last_modified NULLS LAST, url) > 1
), hashed AS (
    SELECT
        type_group, year(last_modified) AS year,
        (coalesce(epoch(settled_at), (SELECT last_at FROM crawl_facts)) - epoch(last_modified)) / 86400 AS days,
        size, is_page, html_version,
        has_title, has_author, has_description, has_generator, has_forms, has_applets, has_scripts, has_tables,
        has_frames, has_images
    FROM resource_facts ANTI JOIN later USING (id)
)
SELECT
    * EXCLUDE (days, size),
    CASE WHEN days IS NOT NULL THEN least(greatest(ceil((days - 212) / 365.25), 0), 5)::INTEGER END AS age,
    count(*) AS number,
    sum(size) AS volume
FROM hashed
GROUP BY ALL;
