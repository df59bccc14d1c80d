-- The kinds that sites have.
SELECT DISTINCT kind AS choice FROM site_profiles WHERE kind IS NOT NULL ORDER BY kind;
