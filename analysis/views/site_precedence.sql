-- The sites that other hosts refer to, in order: by how many hosts do, then by how many references they make. Equal
-- sites share a `place`. Where two sites hold the same, it tells the original from its mirror.
CREATE TABLE site_precedence AS
SELECT host, rank() OVER (ORDER BY count(*) DESC, sum(made) DESC) AS place
FROM (
    SELECT
        split_part(split_part(target, '/', 3), ':', 1) AS host,
        split_part(split_part(source, '/', 3), ':', 1) AS referrer,
        count(*) AS made
    FROM links
    -- Most targets begin as their source does, and are not parsed.
    WHERE NOT starts_with(target, regexp_extract(source, '^[^/]*//[^/]*/'))
    GROUP BY ALL
)
SEMI JOIN sites USING (host)
WHERE referrer <> host
GROUP BY host;
