-- Each resource, as a hash, with what `link_steps` tells of the source of a reference.
CREATE VIEW link_sources AS
SELECT id AS source, hash(host) AS site, is_page AS from_page, id IN (SELECT hash(url) FROM link_repeats) AS from_variant
FROM resource_facts;
