-- Pages whose links would count another's again: variants, and copies at another scheme or with or without `www.`.
-- `shown` is the page that stands for one, where that is known.
CREATE TABLE link_repeats AS
SELECT url, variant_of AS shown FROM variants
UNION ALL
SELECT url, copy_of
FROM copies
WHERE bare_address(url) = bare_address(copy_of);
