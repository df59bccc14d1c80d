-- Those of the given names that have a profile, with its kind.
SELECT host AS name, 'site' AS kind FROM site_rankings WHERE host IN (SELECT unnest($names::TEXT[]))
UNION ALL
SELECT domain, 'domain' FROM domain_rankings WHERE domain IN (SELECT unnest($names::TEXT[]));
