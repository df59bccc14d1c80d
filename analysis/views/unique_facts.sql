-- The `resource_facts` of `unique_resources`.
CREATE VIEW unique_facts AS
SELECT * EXCLUDE (is_variant, is_copy) FROM resource_facts WHERE NOT is_variant AND NOT is_copy;
