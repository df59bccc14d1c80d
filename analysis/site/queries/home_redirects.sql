-- Where the home page of one host redirects, by HTTPS first.
SELECT redirect_to
FROM discovered
WHERE host = $host AND outcome = 'redirect' AND redirect_to LIKE 'http%' AND regexp_full_match(url, 'https?://[^/]+/')
ORDER BY url DESC;
