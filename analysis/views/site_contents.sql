-- What each site holds: one row for each of its different bodies, without variants. `is_original` is false if another
-- site stands for it.
CREATE TABLE site_contents AS
SELECT
    host,
    body AS content,
    bool_or(has_digest OR size IS NOT NULL) AS is_comparable,
    count(*) AS urls,
    bool_or(NOT is_copy) AS is_original,
    bool_or(is_page) AS is_page,
    bool_or(has_description) AS has_description,
    max(size) AS size,
    min(dated_at) AS dated_at
FROM resource_facts
WHERE NOT is_variant
GROUP BY host, content;
