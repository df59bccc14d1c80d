-- One row for each registered domain: the sums of its sites, and the median access time of all their requests.
CREATE TABLE domain_profiles AS
WITH timed AS (
    SELECT domain AS label, seconds AS value FROM site_requests JOIN site_profiles USING (host) WHERE domain IS NOT NULL
)
SELECT *
FROM (
    SELECT
        domain,
        nullif(count(DISTINCT provider), 0) AS providers,
        count(*) AS sites,
        sum(resources)::BIGINT AS resources,
        sum(pages)::BIGINT AS pages,
        sum(bytes) AS bytes,
        sum(unknown_sizes)::BIGINT AS unknown_sizes,
        sum(requests)::BIGINT AS requests,
        bool_or(limited) AS limited
    FROM site_profiles
    WHERE domain IS NOT NULL
    GROUP BY domain
) LEFT JOIN (
    SELECT domain, count(*) FILTER (answered) / count(*) AS availability
    FROM site_requests JOIN site_profiles USING (host)
    GROUP BY domain
) USING (domain)
LEFT JOIN (SELECT label AS domain, median AS access_seconds FROM label_medians('timed')) USING (domain);
