-- The headline figures, in one row, with what qualifies them.
SELECT *
FROM (
    SELECT
        count(*) AS discovered,
        count(*) FILTER (outcome = 'ok') AS resources,
        count(*) FILTER (outcome = 'pending') AS pending,
        count(*) FILTER (reason = 'not_sampled') AS not_sampled,
        count(*) FILTER (outcome = 'limit') - not_sampled AS limited,
        count(DISTINCT host) FILTER (outcome = 'limit' AND reason IS DISTINCT FROM 'not_sampled') AS limited_hosts
    FROM discovered
) CROSS JOIN (
    SELECT
        count(*) AS unique_resources,
        count(*) FILTER (is_page) AS html_pages,
        CASE WHEN count(*) = 0 THEN 0 ELSE sum(size) END AS bytes,
        count(*) FILTER (size IS NULL) AS unknown_sizes,
        count(*) FILTER (digest IS NULL) AS without_digest
    FROM unique_resources
) CROSS JOIN (
    -- Without a digest, resources that agree in type, size and date are probably copies.
    SELECT count(*) - count(DISTINCT (mime, size, last_modified)) AS probable_copies
    FROM found
    WHERE digest IS NULL AND mime IS NOT NULL AND size IS NOT NULL AND last_modified IS NOT NULL
) CROSS JOIN (
    SELECT count(*) AS sites, count(DISTINCT domain) AS domains FROM sites
) CROSS JOIN (
    SELECT
        count(*) AS machines,
        count(*) FILTER (NOT is_ipv6) AS ipv4_machines,
        count(*) FILTER (is_ipv6) AS ipv6_machines
    FROM machines
);
