-- Mass edits: the UTC days on which a site changed far more pages than a steady rate explains.
CREATE TABLE mass_edit_profiles AS
WITH days AS (
    SELECT
        host,
        day,
        sum(pages)::BIGINT AS edited,
        least(min(first_visit) / 86400 - day - 1, 7) AS days_after,
        coalesce(sum(edited) OVER (PARTITION BY host ORDER BY day RANGE BETWEEN 1 FOLLOWING AND 7 FOLLOWING), 0) AS later,
        (sum(edited) OVER (PARTITION BY host))::BIGINT AS dated
    FROM age_tallies
    WHERE day IS NOT NULL AND host IN (SELECT host FROM age_tallies GROUP BY host HAVING sum(pages) >= 10)
    GROUP BY host, day
), bursts AS (
    -- The last days have too little after them to compare with. Their events show as dates that all but coincide.
    SELECT host, day
    FROM page_ages
    WHERE age < 3 * 86400
    GROUP BY host, day
    HAVING count(*) >= 10
        AND 50 * (quantile_disc(visit - age, 0.75) - quantile_disc(visit - age, 0.25)) < quantile_disc(age, 0.5)
)
SELECT host, day, edited AS pages, dated
FROM days LEFT JOIN (SELECT *, true AS burst FROM bursts) USING (host, day)
-- Under any steady rate a day leaves, on average, no more last changes than the days after it.
WHERE edited >= 10 AND (burst OR days_after >= 1 AND edited >= 10 + 4 * later / days_after);
