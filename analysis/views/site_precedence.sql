-- The sites that other hosts refer to, in order: by how many hosts do, then by how many references they make. Equal
-- sites share a `place`. Where two sites hold the same, it tells the original from its mirror.
CREATE TABLE site_precedence AS
SELECT host, rank() OVER (ORDER BY count(*) DESC, sum(made) DESC) AS place
FROM (SELECT host, referrer, count(*) AS made FROM outward_links SEMI JOIN sites USING (host) GROUP BY ALL)
WHERE referrer <> hash(host)
GROUP BY host;
