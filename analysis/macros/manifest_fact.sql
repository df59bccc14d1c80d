-- The JSON at a path of the snapshot's `census.json`. Only a table may call it: it reads a variable of one connection.
CREATE MACRO manifest_fact(path) AS
nullif(json_extract(coalesce(getvariable('manifest'), (SELECT content FROM read_text('census.json'))), path), 'null');
