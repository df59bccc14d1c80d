-- As `shares_beside`, for what servers say of themselves. In 2001 nearly all did. Where over a fifth are `unknown`,
-- the others' shares would tell of that silence and not of what machines run, so they are null.
CREATE MACRO stated_beside(ours, theirs) AS TABLE
SELECT * REPLACE (
    CASE WHEN label = 'unknown' OR coalesce(max(now) FILTER (label = 'unknown') OVER (), 0) <= 0.2 THEN now END AS now
)
FROM shares_beside(ours, theirs);
