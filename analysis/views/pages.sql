-- Unique HTML pages.
CREATE VIEW pages AS
SELECT * FROM unique_resources WHERE is_page;
