-- Sites and their IPv4 machines, against a count of all hosts that comes from outside the crawl.
SELECT label, count, known_hosts AS denominator, count / denominator AS share
FROM (
    SELECT 'sites' AS label, count(*) AS count FROM sites
    UNION ALL
    SELECT 'ipv4_machines', count(*) FROM machines WHERE NOT is_ipv6
) CROSS JOIN (FROM crawl_facts)
WHERE known_hosts IS NOT NULL
ORDER BY label DESC;
