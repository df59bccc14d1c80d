-- What each site holds: one row for each of its different bodies. `is_original` is false if another site stands for it.
CREATE TABLE site_contents AS
SELECT
    host,
    hash(coalesce(digest, url)) AS content,
    bool_or(digest IS NOT NULL) AS has_digest,
    count(*) AS urls,
    bool_or(copied.url_hash IS NULL) AS is_original,
    bool_or(is_page) AS is_page,
    bool_or(has_description) AS has_description,
    max(size) AS size
FROM found LEFT JOIN (SELECT hash(url) AS url_hash FROM copies) AS copied ON hash(url) = copied.url_hash
GROUP BY host, content;
