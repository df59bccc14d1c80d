-- Every request to a site. It was answered if a whole response came with a status under 500, and only then is it timed.
CREATE VIEW site_requests AS
SELECT
    host,
    coalesce(error IS NULL AND status < 500, false) AS answered,
    CASE WHEN answered THEN seconds END AS seconds
FROM transactions SEMI JOIN sites USING (host);
