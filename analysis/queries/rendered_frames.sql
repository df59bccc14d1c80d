-- The browser's sample of `home` pages and of `other` pages: how many there were, were drawn, loaded and are pending.
SELECT
    if(is_home, 'home', 'other') AS label,
    max(undrawn) + count(*) AS population,
    count(*) AS drawn,
    count(*) FILTER (outcome = 'ok') AS loaded,
    count(*) FILTER (outcome NOT IN ('ok', 'pending')) AS failed,
    count(*) FILTER (outcome = 'pending') AS pending
FROM rendered_sample
GROUP BY is_home
ORDER BY label;
