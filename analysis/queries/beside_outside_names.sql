-- The names in scope of each outside list: sites of this census, names that it met and found no site at, and names that
-- it never met. `only_ours` counts the sites that the list lacks. A sample is not compared.
WITH compared AS (
    SELECT
        list AS label,
        count(*) AS denominator,
        count(sites.host) AS sites,
        count(hosts.host) - count(sites.host) AS no_site,
        count(*) - count(hosts.host) AS never_met,
        (SELECT count(*) FROM sites) - count(sites.host) AS only_ours
    FROM (SELECT DISTINCT list, host FROM outside_names) AS listed
    LEFT JOIN sites ON sites.host = listed.host
    LEFT JOIN hosts ON hosts.host = listed.host
    GROUP BY list
)
SELECT
    label, denominator,
    if(is_sample, NULL, sites) AS sites,
    if(is_sample, NULL, no_site) AS no_site,
    if(is_sample, NULL, never_met) AS never_met,
    if(is_sample, NULL, only_ours) AS only_ours,
    if(is_sample, NULL, sites / denominator) AS share
FROM compared CROSS JOIN coverage_facts
ORDER BY denominator DESC, label;
