-- Every in-scope URL that the plain crawl was given or found. Other strata are reported apart.
CREATE VIEW discovered AS
SELECT * FROM resources WHERE stratum = 'surface';
