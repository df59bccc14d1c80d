-- The median requests, bytes, third parties and cookies of a home page as the browser loaded it.
WITH amounts AS (
    FROM (SELECT undrawn, requests, bytes, len(third_parties) AS third_parties, cookies FROM rendered_sample WHERE is_home)
    UNPIVOT INCLUDE NULLS (amount FOR label IN (requests, bytes, third_parties, cookies))
)
FROM drawn_medians(amounts)
ORDER BY list_position(['requests', 'bytes', 'third_parties', 'cookies'], label);
