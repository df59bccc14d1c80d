-- IPv4 machines with a site among all hosts, beside 2001, which took RIPE's count of hosts. The names of the seeds are
-- no such count, so `now` is null unless an outside one is given.
SELECT
    'servers' AS label,
    (SELECT count(*) FROM machines WHERE NOT is_ipv6) / if(is_given, known_hosts, NULL) AS now,
    (SELECT value / 100 FROM census_of_2001 WHERE label = 'web_servers_among_ripe_hosts_percent') AS "then",
    if(is_given, known_hosts, NULL) AS denominator
FROM crawl_facts;
