-- A URL less its scheme and `www.`.
CREATE MACRO bare_address(url) AS regexp_replace(url, '^https?://(www\.)?', '');
