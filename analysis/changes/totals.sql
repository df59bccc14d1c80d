-- The main counts, before and now.
-- `overall` is what each census counted, and has a shift only if both saw the same. `sites_in_both` is like for like.
WITH counted AS (
    SELECT basis, side, cells.*
    FROM sides_of_totals, LATERAL (
        VALUES
            (1, 'sites', sites), (2, 'resources', resources), (3, 'unique_resources', unique_resources),
            (4, 'html_pages', html_pages), (5, 'bytes', bytes), (6, 'machines', machines)
    ) AS cells(place, label, amount)
), paired AS (
    SELECT basis, place, label, max(amount) FILTER (side = 'before') AS before, max(amount) FILTER (side = 'now') AS now
    FROM counted
    GROUP BY basis, place, label
)
SELECT basis, label, before, now, CASE WHEN may_shift(basis) THEN growth_of(before, now) END AS growth
FROM paired
ORDER BY basis, place;
