-- One row: the unique pages of the census, and how many of them were enriched.
CREATE TABLE archive_reach AS
SELECT
    (SELECT count(*) FROM page_facts) AS pages,
    count(*) AS sampled,
    count(*) FILTER (weight > 1) AS drawn,
    1 / max(weight) FILTER (weight > 1) AS chance,
    drawn > 0 OR sampled < (SELECT count(*) FROM page_facts) AS is_sample
FROM sampled_pages;
