-- Resources, as hashes, whose references repeat those of another with the same body. One of each group is left to count:
-- one on a site that is no alias, and then the original.
CREATE TABLE link_copies AS
SELECT id AS source
FROM (SELECT url, copy_of FROM copies UNION ALL SELECT DISTINCT copy_of, copy_of FROM copies)
JOIN (SELECT id, host FROM resource_facts) ON id = hash(url)
LEFT JOIN site_aliases USING (host)
WHERE id NOT IN (SELECT hash(url) FROM link_repeats)
QUALIFY row_number() OVER (PARTITION BY hash(copy_of) ORDER BY alias_of IS NOT NULL, url != copy_of, url) > 1;
