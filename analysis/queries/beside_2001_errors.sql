-- Errors beside 2001, of the kinds that it counted alone. Those include the URLs that a robots.txt forbids.
WITH ours AS (
    SELECT coalesce(error, 'socket') AS label, 1 AS amount
    FROM discovered
    WHERE outcome = 'network_error' AND label IN (SELECT label FROM census_of_2001 WHERE topic = 'errors')
    UNION ALL
    SELECT outcome, 1 FROM discovered WHERE outcome = 'robots_excluded' AND coalesce(reason, 'robots_txt') = 'robots_txt'
), theirs AS (
    SELECT place, label, value / sum(value) OVER () AS share FROM census_of_2001 WHERE topic = 'errors'
)
SELECT * EXCLUDE (place) FROM shares_beside('ours', 'theirs') ORDER BY place, label;
