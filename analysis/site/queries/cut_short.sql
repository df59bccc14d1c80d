-- The domains and providers with a site that was not seen to its end.
SELECT DISTINCT unnest([domain, provider]) AS name FROM site_profiles WHERE limited OR unfinished OR unseen IS NOT NULL;
