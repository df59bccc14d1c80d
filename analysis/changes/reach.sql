-- The URLs of the later census that its own seeds, sitemaps and links lead to. It has the others from the earlier one.
CREATE TABLE edges AS
SELECT hash(source) AS source, hash(target) AS target
FROM links
WHERE hash(target) IN (SELECT hash(url) FROM resources WHERE stratum = 'surface');

-- A snapshot does not keep what sitemaps list. A URL that was found with no link to it must have come from one.
CREATE TABLE entry_points AS
SELECT hash(url) AS id FROM resources WHERE stratum = 'surface' AND depth = 0
UNION
(SELECT hash(url) FROM resources WHERE stratum = 'surface'
 EXCEPT SELECT hash(url) FROM earlier_resources
 EXCEPT SELECT target FROM edges)
UNION
(SELECT hash(url) FROM earlier_resources WHERE stratum = 'surface' AND depth = 1
 EXCEPT SELECT hash(target) FROM earlier_links);

-- Each step reads all the edges. So the first few go alone, and long chains are followed over the few edges left.
-- They are written out, because a recursive query cannot spill what it has reached to disk.
CREATE TABLE near AS SELECT id, 0 AS steps FROM entry_points;
CREATE MACRO reached_in(step) AS TABLE
SELECT target, step
FROM (SELECT DISTINCT target FROM edges WHERE source IN (SELECT id FROM near WHERE steps = step - 1))
WHERE target NOT IN (SELECT id FROM near);
INSERT INTO near FROM reached_in(1);
INSERT INTO near FROM reached_in(2);
INSERT INTO near FROM reached_in(3);
INSERT INTO near FROM reached_in(4);
INSERT INTO near FROM reached_in(5);
INSERT INTO near FROM reached_in(6);
INSERT INTO near FROM reached_in(7);
INSERT INTO near FROM reached_in(8);

CREATE TABLE far_edges AS FROM edges ANTI JOIN near ON target = id;

CREATE TABLE reached AS
WITH RECURSIVE walk(id) AS (
    SELECT DISTINCT target FROM far_edges SEMI JOIN near ON source = id
    UNION
    SELECT target FROM far_edges JOIN walk ON source = id
)
FROM walk UNION ALL SELECT id FROM near;
