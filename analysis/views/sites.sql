-- Host names with at least one resource.
CREATE TABLE sites AS
SELECT * FROM (SELECT DISTINCT host FROM found) LEFT JOIN hosts USING (host);
