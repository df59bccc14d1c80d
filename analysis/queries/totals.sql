-- The headline figures, in one row, with what qualifies them.
SELECT *
FROM (
    SELECT
        count(*) AS discovered,
        count(*) FILTER (outcome = 'ok') AS resources,
        count(*) FILTER (outcome = 'pending') AS pending,
        count(*) FILTER (reason = 'not_sampled') AS not_sampled,
        count(*) FILTER (outcome = 'limit' OR reason = 'denied') - not_sampled AS limited,
        count(DISTINCT host)
            FILTER (outcome = 'limit' AND reason IS DISTINCT FROM 'not_sampled' OR reason = 'denied') AS limited_hosts
    FROM discovered
) CROSS JOIN (
    SELECT
        count(*) AS unique_resources,
        count(*) FILTER (is_page) AS html_pages,
        CASE WHEN count(*) = 0 THEN 0 ELSE sum(size) END AS bytes,
        count(*) FILTER (size IS NULL) AS unknown_sizes,
        count(*) FILTER (NOT has_digest) AS without_digest
    FROM unique_facts
) CROSS JOIN (
    SELECT
        (SELECT count(*) FROM variants) AS variants,
        count(*) AS copies,
        count(*) FILTER (reason = 'same_headers') AS unread_copies
    FROM copies
) CROSS JOIN (
    -- Pages that a store of format 1 holds: their text was read, but not what tells a variant or states a date.
    SELECT count(*) AS pages_without_evidence FROM found WHERE text_fingerprint IS NOT NULL AND words IS NULL
) CROSS JOIN (
    SELECT count(*) AS sites, count(*) - count(alias_of) AS distinct_sites, count(DISTINCT domain) AS domains
    FROM sites LEFT JOIN site_aliases USING (host)
) CROSS JOIN (
    SELECT
        count(*) AS machines,
        count(*) FILTER (NOT is_ipv6) AS ipv4_machines,
        count(*) FILTER (is_ipv6) AS ipv6_machines
    FROM machines
);
