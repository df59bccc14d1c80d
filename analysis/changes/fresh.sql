CREATE MACRO verdict(outcome, status, dns_status) AS CASE
    WHEN outcome = 'ok' THEN 'resource'
    WHEN outcome = 'http_error' AND status IN (404, 410) THEN 'not_found'
    WHEN outcome = 'network_error' AND dns_status = 'nxdomain' THEN 'no_name'
    WHEN outcome IN ('http_error', 'network_error') THEN 'failed'
    WHEN outcome IN ('robots_excluded', 'opted_out', 'refused_address', 'trap') THEN 'excluded'
    WHEN outcome = 'redirect' THEN 'redirected'
    WHEN outcome IN ('blocked', 'skipped') THEN outcome
    ELSE 'not_visited'
END;

-- The URLs that a census meant to see and did not.
CREATE MACRO gaps(source) AS TABLE
SELECT hash(url) AS id, host
FROM query_table(source)
WHERE stratum = 'surface'
    AND (verdict(outcome, status, dns_status) IN ('failed', 'blocked', 'not_visited') OR reason = 'robots_unavailable');

-- The URLs that the earlier census never met. Where an old resource now redirects, it has moved and is not new.
CREATE TABLE unmet AS
SELECT hash(url) AS id, host, depth
FROM resources
WHERE stratum = 'surface'
    AND hash(url) NOT IN (SELECT hash(url) FROM earlier_resources WHERE stratum = 'surface')
    AND hash(url) NOT IN (SELECT hash(target) FROM earlier_links)
    AND hash(url) NOT IN (
        SELECT hash(redirect_to)
        FROM resources
        WHERE outcome = 'redirect' AND hash(url) IN (SELECT hash(url) FROM earlier_resources WHERE outcome = 'ok')
    );

CREATE TABLE links_to_unmet AS
SELECT hash(source) AS source, hash(target) AS target
FROM links
WHERE hash(target) IN (SELECT id FROM unmet) AND source != target;

-- Those of them that it would have met, had they been there: links lead to them from a URL that it saw, or from a seed
-- or a sitemap's entry on a host where it missed nothing. The others may have been behind what it did not see.
CREATE TABLE fresh AS
WITH RECURSIVE seen AS (
    SELECT hash(url) AS id
    FROM (FROM earlier_resources WHERE stratum = 'surface') AS a JOIN resources AS b USING (url)
    WHERE verdict(a.outcome, a.status, a.dns_status) IN ('not_found', 'no_name')
        OR a.outcome = b.outcome AND (a.outcome = 'redirect' OR a.outcome = 'ok' AND a.digest IS NOT NULL)
), walk(id) AS (
    SELECT * FROM (
        SELECT target FROM links_to_unmet SEMI JOIN seen ON source = id
        UNION
        SELECT id
        FROM unmet ANTI JOIN gaps('earlier_resources') USING (host)
        WHERE earlier_tried_all() AND (
            depth = 0 OR id NOT IN (SELECT target FROM links_to_unmet) AND host IN (SELECT host FROM earlier_resources)
        )
    )
    UNION
    SELECT target FROM links_to_unmet JOIN walk ON source = id
)
FROM walk;
