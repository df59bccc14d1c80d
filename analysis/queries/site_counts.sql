-- Sites, distinct sites (aliases merged) and registered domains. Names that only redirect are not sites.
SELECT label, count, denominator, count / nullif(denominator, 0) AS share, distinct_sites, domains
FROM (
    SELECT count(*) AS denominator, count(*) - count(alias_of) AS distinct_sites, count(DISTINCT domain) AS domains
    FROM site_profiles
), LATERAL (VALUES (1, 'sites', denominator), (2, 'distinct', distinct_sites), (3, 'domains', domains)) AS t(place, label, count)
ORDER BY place;
