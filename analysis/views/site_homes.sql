-- The home page of each site that has one: the resource that `/` leads to, through at most ten redirects.
CREATE TABLE site_homes AS
WITH RECURSIVE walk AS (
    SELECT host, url AS root, hash(url) AS id, 0 AS hops FROM root_urls SEMI JOIN sites USING (host)
    UNION ALL
    SELECT walk.host, root, next, hops + 1 FROM walk JOIN redirect_hops ON start = id WHERE hops < 10
)
SELECT
    walk.host, url, found.host AS served_by, digest, last_modified, size, title, description, placeholder,
    coalesce(has_scripts OR has_frames OR has_images OR has_forms, false) AS has_elements
FROM found JOIN walk ON id = hash(url)
-- Of several roots: the usual port, then one that stays on the site, then HTTPS.
QUALIFY row_number() OVER (
    PARTITION BY walk.host ORDER BY regexp_matches(root, ':\d+/$'), found.host <> walk.host, root DESC
) = 1;
