-- References, counted by everything that the figures tell apart.
CREATE TABLE link_tallies AS
SELECT scheme, tld, state, is_link, internal, count(*) AS total FROM link_edges GROUP BY ALL;
