-- One row for each registered domain: the sums of its sites, and the median access time of all their requests.
CREATE TABLE domain_profiles AS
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
LEFT JOIN (
    -- The median, by a sort, which can spill to disk. A quantile would hold every value in memory.
    SELECT domain, seconds AS access_seconds
    FROM site_requests JOIN site_profiles USING (host)
    WHERE seconds IS NOT NULL AND domain IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY domain ORDER BY seconds) = (count(*) OVER (PARTITION BY domain) + 1) // 2
) USING (domain);
