-- PageRank over sites, as hashes. A pair of sites counts once, damping is 0.85, and the ranks add up to one.
CREATE TABLE site_ranks AS
WITH RECURSIVE moves AS MATERIALIZED (
    SELECT site, target_site, 0.85::DOUBLE / count(*) OVER (PARTITION BY site) AS weight FROM site_pairs
    UNION ALL
    SELECT hash(host), hash(host), 0 FROM sites
), steps AS (
    SELECT hash(host) AS site, 1 / count(*) OVER () AS pagerank, 0 AS step FROM sites
    UNION ALL
    SELECT target_site, followed + (1 - sum(followed) OVER ()) / count(*) OVER (), step + 1
    FROM (
        SELECT target_site, step, sum(pagerank * weight) AS followed
        FROM steps JOIN moves USING (site)
        WHERE step < 150
        GROUP BY ALL
    )
)
SELECT site, round(pagerank, 10) AS pagerank FROM steps WHERE step = 150;
