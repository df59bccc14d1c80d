-- The census's totals for each registered domain that has a site. Copies count where their original is, so the rows add
-- up to the totals of all named sites.
CREATE TABLE domain_totals AS
SELECT
    domain,
    count(*) AS sites,
    sum(served)::BIGINT AS resources,
    coalesce(sum(held), 0)::BIGINT AS unique_resources,
    coalesce(sum(held_pages), 0)::BIGINT AS html_pages,
    if(count(held) = 0, 0, sum(volume)) AS bytes,
    coalesce(sum(unmeasured), 0)::BIGINT AS unknown_sizes
FROM sites
JOIN (SELECT host, count(*) AS served FROM resource_facts GROUP BY host) USING (host)
LEFT JOIN (
    SELECT
        host,
        count(*) AS held,
        count(*) FILTER (is_page) AS held_pages,
        sum(size) AS volume,
        count(*) FILTER (size IS NULL) AS unmeasured
    FROM unique_facts
    GROUP BY host
) USING (host)
WHERE domain IS NOT NULL
GROUP BY domain;
