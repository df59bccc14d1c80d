-- Each site, as a hash, with each other site that it links to.
CREATE TABLE site_pairs AS
SELECT DISTINCT site, target_site
FROM link_edges SEMI JOIN sites ON target_site = hash(host)
WHERE is_link AND NOT internal;
