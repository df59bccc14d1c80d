-- The totals beside those of 2001. `times` is given only for a whole census, and where the definitions agree. The URLs
-- that 2001 discovered include repeated references, so they have no counterpart.
WITH ours AS (
    SELECT coalesce(sum(number), 0) AS bodies, coalesce(sum(number) FILTER (is_page), 0) AS pages, sum(volume) AS bytes
    FROM resources_of_2001
), paired AS (
    SELECT cells.*, is_whole
    FROM ours CROSS JOIN crawl_facts, LATERAL (
        VALUES
            (1, 'sites', (SELECT count(*) FROM sites), 'sites', 1, true),
            (2, 'ipv4_machines', (SELECT count(*) FROM machines WHERE NOT is_ipv6), 'machines', 1, true),
            (3, 'html_pages', pages, 'html_pages', 1, true),
            (4, 'unique_resources', bodies, 'unique_resources', 1, read_all_bodies),
            (5, 'bytes', bytes, 'gigabytes', 1000000000, read_all_bodies),
            (6, 'resources', (SELECT count(*) FROM found), 'downloaded', 1, false),
            (7, 'discovered', (SELECT count(*) FROM discovered), NULL, 1, false)
    ) AS cells(place, label, now, named, unit, is_alike)
)
SELECT
    paired.label,
    now,
    round(value * unit)::BIGINT AS "then",
    CASE WHEN is_whole AND is_alike THEN nullif(now, 0) / "then" END AS times
FROM paired LEFT JOIN census_of_2001 AS theirs ON theirs.label = named
ORDER BY paired.place;
