-- The distinct addresses that sites resolve to, and how many sites are on each.
CREATE TABLE machines AS
SELECT address, contains(address, ':') AS is_ipv6, count(DISTINCT host) AS names
FROM (SELECT host, unnest(addresses) AS address FROM sites)
GROUP BY address;
