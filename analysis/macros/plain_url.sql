-- A URL less the parameters that only tag a campaign or defeat a cache.
CREATE MACRO plain_url(url) AS CASE WHEN contains(url, '?') THEN split_part(url, '?', 1) || plain_query(url) ELSE url END;
