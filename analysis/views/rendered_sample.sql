-- The pages drawn for the browser. `undrawn` counts the rest of their frame. One that did not load has null measures.
CREATE VIEW rendered_sample AS
SELECT
    url, host, is_home, outcome,
    greatest(max(population) OVER frame - count(*) OVER frame, 0) AS undrawn,
    if(outcome = 'ok', COLUMNS(* EXCLUDE (url, host, is_home, population, outcome, reason)), NULL)
FROM rendered_pages
WINDOW frame AS (PARTITION BY is_home);
