-- The links that end at each page, as a hash, from other pages.
CREATE TABLE link_arrivals AS
SELECT target AS page, count(*) AS links_in, count(*) FILTER (NOT internal) AS external_links_in
FROM link_edges
WHERE is_link AND to_page AND source <> target
GROUP BY target;
