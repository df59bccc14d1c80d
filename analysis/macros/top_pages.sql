-- The hundred pages with the highest count, from rows of (page, count).
CREATE MACRO top_pages(source) AS TABLE
WITH leading_pages AS (
    SELECT * FROM query_table(source)
    WHERE count > 0 AND count >= (SELECT min(count) FROM (SELECT count FROM query_table(source) ORDER BY count DESC LIMIT 100))
)
SELECT url AS label, count, denominator, count / denominator AS share, ranked
FROM resource_facts
JOIN leading_pages ON page = id
CROSS JOIN (SELECT sum(count) AS denominator, count(*) AS ranked FROM query_table(source))
ORDER BY count DESC, label
LIMIT 100;
