-- One row a registered domain, with the seed lists that gave any of its names. It is live if it has a resource.
CREATE TABLE domain_captures AS
SELECT
    domain,
    -- A seed file may name its sources and no lists. `link` and `seeds` name neither.
    list_filter(
        list_sort(list_distinct(flatten(list(coalesce(lists, sources, []))))), lambda name: name NOT IN ('link', 'seeds')
    ) AS lists,
    coalesce(sum(held), 0)::BIGINT AS resources,
    coalesce(sum(held), 0) = 0 AND coalesce(bool_or(unvisited), false) AS undecided
FROM hosts
LEFT JOIN (
    SELECT host, count(*) FILTER (outcome = 'ok') AS held, bool_or(outcome IN ('pending', 'limit')) AS unvisited
    FROM discovered
    GROUP BY host
) USING (host)
WHERE domain IS NOT NULL
GROUP BY domain;
