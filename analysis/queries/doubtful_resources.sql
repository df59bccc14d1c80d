-- Resources that are counted though they may be no real content. One resource can be of both kinds.
WITH counted AS (
    SELECT
        count(*) AS denominator,
        count(*) FILTER (soft_404) AS soft_404,
        count(*) FILTER (barren_in IN (SELECT trap FROM discovered WHERE outcome = 'trap')) AS in_trap
    FROM found
)
SELECT label, count, denominator, count / nullif(denominator, 0) AS share
FROM counted UNPIVOT (count FOR label IN (soft_404, in_trap))
ORDER BY label DESC;
