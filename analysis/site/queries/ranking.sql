-- One site's row in the list of sites.
FROM site_rankings WHERE host = $host;
