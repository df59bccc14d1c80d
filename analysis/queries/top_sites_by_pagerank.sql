-- The hundred sites with the highest PageRank, which adds up to one. Without links between sites there is no ranking.
SELECT
    host AS label, referring_sites AS count, pagerank AS share, count(*) OVER () AS ranked,
    limited OR unfinished AS limited
FROM site_profiles JOIN site_link_profiles USING (host)
WHERE EXISTS (FROM site_pairs)
ORDER BY pagerank DESC, label
LIMIT 100;
