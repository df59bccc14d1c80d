-- The share of home pages that set `cookies` before any consent, ask for a third party or for five, load over 2 MB,
-- and try a request that the robot `refused`.
WITH traits AS (
    SELECT
        undrawn,
        unnest([
            {label: 'cookies', holds: cookies > 0},
            {label: 'third_parties', holds: len(third_parties) > 0},
            {label: 'five_third_parties', holds: len(third_parties) >= 5},
            {label: 'over_2_mb', holds: bytes > 2000000},
            {label: 'refused', holds: refused_requests > 0}
        ], recursive := true)
    FROM rendered_sample
    WHERE is_home
)
FROM drawn_shares(traits)
ORDER BY list_position(['cookies', 'third_parties', 'five_third_parties', 'over_2_mb', 'refused'], label);
