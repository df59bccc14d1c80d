-- How the crawl went, in one row. It `is_whole` if it is no sample, ran to its end, and met no budget, cap or denial.
-- `known_hosts` is an outside count of all hosts if one `is_given`, else the names to which the seeds gave an address.
CREATE TABLE crawl_facts AS
SELECT
    manifest_fact('$.sample') IS NULL AND manifest_fact('$.finished_at') IS NOT NULL
        AND manifest_fact('$.closed_reason') IS NULL AND manifest_fact('$.budget_reached')::BOOLEAN IS NOT true
        AND NOT EXISTS (FROM discovered WHERE outcome IN ('pending', 'limit') OR reason = 'denied') AS is_whole,
    coalesce(manifest_fact('$.settings.CENSUS_BODIES') ->> '$' = 'all', false) AS read_all_bodies,
    coalesce(manifest_fact('$.finished_at'), manifest_fact('$.started_at'))::DOUBLE AS last_at,
    manifest_fact('$.seeds.in_scope')::BIGINT AS seeds,
    given IS NOT NULL AS is_given,
    -- A sample's sites are no share of all hosts.
    CASE WHEN manifest_fact('$.sample') IS NULL
        THEN nullif(coalesce(given, manifest_fact('$.seed_funnel.hosts_with_addresses')::BIGINT), 0)
    END AS known_hosts
FROM (SELECT max(total) AS given FROM outside_counts WHERE kind = 'hosts');
