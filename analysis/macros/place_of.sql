-- A URL less what seldom makes another page: its scheme, `www.`, the name of an index file, a closing slash, and tags.
CREATE MACRO place_of(url) AS
regexp_replace(bare_address(split_part(url, '?', 1)), '/((index|default)\.\w+)?$', '') || plain_query(url);
