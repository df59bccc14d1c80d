-- One row for each provider (autonomous system): the sums of its sites, and the median access time of all their requests.
CREATE TABLE provider_profiles AS
WITH timed AS (
    SELECT provider AS label, seconds AS value FROM site_requests JOIN site_profiles USING (host) WHERE provider IS NOT NULL
)
SELECT *
FROM (
    SELECT
        provider,
        min(provider_name) AS provider_name,
        count(DISTINCT domain) AS domains,
        count(*) AS sites,
        sum(resources)::BIGINT AS resources,
        sum(pages)::BIGINT AS pages,
        sum(bytes) AS bytes,
        sum(unknown_sizes)::BIGINT AS unknown_sizes,
        sum(requests)::BIGINT AS requests,
        bool_or(limited) AS limited
    FROM site_profiles
    WHERE provider IS NOT NULL
    GROUP BY provider
) LEFT JOIN (
    SELECT provider, count(*) FILTER (answered) / count(*) AS availability
    FROM site_requests JOIN site_profiles USING (host)
    GROUP BY provider
) USING (provider)
LEFT JOIN (SELECT label AS provider, median AS access_seconds FROM label_medians('timed')) USING (provider);
