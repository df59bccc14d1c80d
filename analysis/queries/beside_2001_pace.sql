-- The length and the pace of the crawl, pauses included, beside those of 2001.
WITH ours AS (
    SELECT
        (SELECT max(crawl_seconds) FROM crawl_steps) AS seconds,
        (SELECT count(*) FROM found) AS fetched,
        (SELECT coalesce(sum(bytes), 0) FROM transactions) AS received,
        seeds
    FROM crawl_facts
), theirs AS (
    SELECT map(list(label), list(value)) AS published FROM census_of_2001 WHERE topic IN ('', 'approximate')
)
SELECT label, now, "then"
FROM ours, theirs, LATERAL (
    VALUES
        (1, 'days', seconds / 86400, published['days']),
        (2, 'seeds', seeds, published['seeds']),
        (3, 'downloads', fetched / seconds, published['downloaded'] / (published['days'] * 86400)),
        (4, 'megabits', 8e-6 * received / seconds, published['megabits_per_second'])
) AS cells(place, label, now, "then")
WHERE seconds > 0
ORDER BY place;
