-- How each resource is counted: as `unique`, a `copy` or a `variant`. For the last two, `reason` says why, and
-- `counted_as` names the resource that stands for it, where that is known.
CREATE VIEW verdicts AS
SELECT url, host, coalesce(verdict, 'unique') AS verdict, set_aside.reason, counted_as
FROM found LEFT JOIN set_aside USING (url);
