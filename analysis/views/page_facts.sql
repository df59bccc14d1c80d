-- The `resource_facts` of `pages`.
CREATE VIEW page_facts AS
SELECT * FROM unique_facts WHERE is_page;
