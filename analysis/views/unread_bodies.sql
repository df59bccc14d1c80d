-- The `body` of each resource without a digest, by the hash of its URL. It comes from the type, size and file name, with
-- more evidence where those often agree for different files. benchmarks/copies.py measures the rule's error.
CREATE TABLE unread_bodies AS
WITH unread AS MATERIALIZED (
    SELECT
        hash(url) AS id, size, last_modified,
        hash(address) AS place,
        hash(split_part(address, '/', 1)) AS site,
        hash(substring(address, strpos(address, '/'))) AS path,
        regexp_extract(address, '^([^?]*)/', 1) AS folder,
        hash(mime, regexp_extract(address, '[^/?]*/?(\?.*)?$')) AS name,
        floor(log(1.2, greatest(size, 1)))::INTEGER AS band,
        -- In these formats, all pictures of equal dimensions have one size.
        regexp_matches(mime, '^image/.*(ico|bmp|tiff)') AS is_bitmap,
        regexp_matches(mime, '^(image|font)/|script$') AS is_furniture,
        -- Another colour, word or number often leaves the length of a short drawing or data file as it was.
        regexp_matches(mime, '^text/|xml$|json$') AND NOT ends_with(mime, 'script') AS is_text
    FROM (SELECT *, bare_address(plain_url(url)) AS address FROM found WHERE digest IS NULL)
), common_names AS (
    -- Such as `logo.png` or `thumb.jpg`: a new file has over one chance in fifty of meeting another's size. A band has
    -- room for about a sixth as many sizes as its largest.
    SELECT name, band, true AS is_common
    FROM unread
    GROUP BY name, band
    HAVING count(DISTINCT size) - 1 > 0.02 * max(size) / 6
), series AS (
    -- Such as each day's `data.csv`: one name and size, made on day after day.
    SELECT site, name, size, true AS is_series
    FROM unread
    WHERE NOT is_furniture
    GROUP BY site, name, size
    HAVING count(DISTINCT last_modified::DATE) > 3
), weighed AS NOT MATERIALIZED (
    SELECT *, is_common OR is_bitmap OR is_series AS is_vague
    FROM unread LEFT JOIN common_names USING (name, band) LEFT JOIN series USING (site, name, size)
), copied_folders AS (
    -- Those with a file that, on good evidence, is also at another path.
    SELECT DISTINCT folder AS above
    FROM unread SEMI JOIN (
        SELECT name, size
        FROM weighed
        WHERE is_vague IS NOT true AND is_text IS NOT true
        GROUP BY name, size
        HAVING min(path) <> max(path)
    ) USING (name, size)
), copied_trees AS (
    SELECT DISTINCT folder, true AS is_copied
    FROM (
        SELECT folder, unnest(list_transform(parts, lambda _, depth: array_to_string(parts[:depth], '/'))) AS above
        FROM (SELECT DISTINCT folder, string_split(folder, '/') AS parts FROM unread WHERE is_text)
    ) SEMI JOIN copied_folders USING (above)
)
SELECT
    id,
    CASE
        WHEN size IS NULL OR is_vague AND last_modified IS NULL THEN hash(place, size)
        WHEN is_vague THEN hash(name, size, path, last_modified)
        WHEN is_text AND size < 10_000 AND is_copied IS NULL THEN hash(name, size, path)
        ELSE hash(name, size)
    END AS body
FROM weighed LEFT JOIN copied_trees USING (folder);
