-- The first twenty of the other names of one site.
SELECT host, count(*) OVER () AS aliases FROM site_profiles WHERE alias_of = $host ORDER BY resources DESC, host LIMIT 20;
