-- One resource a digest. One without a digest counts as unique, so their number is an upper bound.
CREATE VIEW unique_resources AS
SELECT * FROM found ANTI JOIN copies USING (url);
