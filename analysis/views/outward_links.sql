-- The references to another scheme, host or port, as written. `source`, its host `referrer` and the target `start` are
-- hashes. `host` is the target's, and `scheme` is null for HTTP and HTTPS.
CREATE TABLE outward_links AS
SELECT
    hash(source) AS source,
    hash(split_part(split_part(source, '/', 3), ':', 1)) AS referrer,
    hash(target) AS start,
    split_part(split_part(target, '/', 3), ':', 1) AS host,
    kind = 'embed' AS embedded,
    CASE WHEN NOT (target LIKE 'http://%' OR target LIKE 'https://%') THEN split_part(target, ':', 1) END AS scheme
FROM links
WHERE NOT stays_at_origin(source, target);
