-- The discovered URLs whose path is `/`, with no query.
CREATE TABLE root_urls AS
SELECT host, url FROM discovered WHERE CASE WHEN ends_with(url, '/') THEN regexp_full_match(url, 'https?://[^/]+/') END;
