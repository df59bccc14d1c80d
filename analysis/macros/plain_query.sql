-- A URL's query, with its `?`, less the parameters that only tag a campaign or defeat a cache. `v=7` does that on a
-- picture, a style sheet, a script or a font, but elsewhere it may name what is shown. So may a bare timestamp, if it is
-- the only parameter.
CREATE MACRO query_without_tags_or(url, others) AS coalesce('?' || nullif(substring(replace(regexp_replace(
    -- Each parameter as a line, which no URL has, so that one pass removes them all.
    '&' || replace(substring(url, strpos(url, '?') + 1), '&', chr(10) || '&') || chr(10),
    '&((utm_\w+|fbclid|gclid|dclid|msclkid|igshid|mc_[ce]id|_ga|_gl|_|nocache|cache_?bust\w*|tseed)=.*'
        || '|((r|rnd|rand|random|t|cb)=)?0\.\d{10,}' || others || ')\n',
    '', 'gi'
), chr(10), ''), 2), ''), '');
CREATE MACRO plain_query(url) AS CASE
    WHEN NOT contains(url, '?') THEN ''
    WHEN regexp_matches(url, '^[^?]*\.(css|m?js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|[ot]tf|eot)\?', 'i')
    THEN query_without_tags_or(url, '|(v|ver|version|rev|t|ts|time|timestamp|cb|hash|itok)=.*|[\w.-]*')
    WHEN contains(url, '&') THEN query_without_tags_or(url, '|1\d{9}(\d{3})?')
    ELSE query_without_tags_or(url, '')
END;
