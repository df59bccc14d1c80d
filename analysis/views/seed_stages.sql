-- The names that each kind of source of seeds had left at each stage, and their `total`.
CREATE TABLE seed_stages AS
WITH funnel AS (
    SELECT manifest_fact('$.seed_funnel') AS recorded
), stages AS (
    SELECT key AS label, value AS counts FROM funnel, json_each(recorded, '$.sources')
    UNION ALL
    SELECT 'total', recorded -> '$.total' FROM funnel
)
SELECT
    label,
    (counts ->> 'read')::BIGINT AS read,
    (counts ->> 'in_scope')::BIGINT AS in_scope,
    (counts ->> 'candidates')::BIGINT AS candidates,
    (counts ->> 'resolving')::BIGINT AS resolving,
    (counts ->> 'serving')::BIGINT AS serving,
    (counts ->> 'only')::BIGINT AS "only",
    -- Why it failed is left out, since that may name a server.
    coalesce((counts ->> 'failed') NOT IN ('', '[]', '{}', 'false', '0'), false) AS failed,
    coalesce((recorded ->> 'probed')::BOOLEAN, false) AS probed
FROM stages, funnel
WHERE json_exists(recorded, '$.total');
