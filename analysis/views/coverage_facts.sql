-- What the estimates of coverage need from the manifest, in one row: whether the census is a sample, and its sweep.
CREATE TABLE coverage_facts AS
SELECT
    coalesce(json_type(facts, '$.sample') != 'NULL', false) AS is_sample,
    coalesce(try_cast(facts ->> '$.seed_funnel.probed' AS BOOLEAN), false) AS probed,
    try_cast(sweep ->> 'addresses_in_ranges' AS BIGINT) AS addresses,
    try_cast(sweep ->> 'addresses_swept' AS BIGINT) AS swept,
    coalesce(try_cast(sweep ->> 'opted_out' AS BIGINT), 0) AS opted_out,
    opted_out + coalesce(try_cast(sweep ->> 'refused_address' AS BIGINT), 0) AS left_alone,
    try_cast(sweep ->> 'web_servers' AS BIGINT) AS servers
FROM (
    SELECT facts, facts -> '$.seed_funnel.sweep' AS sweep
    FROM (SELECT manifest_fact('$') AS facts)
);
