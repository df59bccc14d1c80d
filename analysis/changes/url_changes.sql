-- What became of each URL that is a resource in either census. `detail` says on what evidence, or why there is none.
CREATE MACRO verdict(outcome, status, dns_status) AS CASE
    WHEN outcome = 'ok' THEN 'resource'
    WHEN outcome = 'http_error' AND status IN (404, 410) THEN 'not_found'
    WHEN outcome = 'network_error' AND dns_status = 'nxdomain' THEN 'no_name'
    WHEN outcome IN ('http_error', 'network_error') THEN 'failed'
    WHEN outcome IN ('robots_excluded', 'opted_out', 'refused_address', 'trap') THEN 'excluded'
    WHEN outcome = 'redirect' THEN 'redirected'
    ELSE 'not_visited'
END;

-- Hashes stand for texts, so that tens of millions of rows join in little memory.
CREATE MACRO observations(source) AS TABLE
SELECT
    hash(url) AS id,
    hash(host) AS site,
    verdict(outcome, status, dns_status) AS state,
    -- A 304 vouches only for the census whose dates and tags were sent.
    coalesce(status = 304, false) AND began_since_earlier() AS confirmed,
    ends_with(url, '://' || host || '/') AS is_home,
    CASE WHEN digest IS NOT NULL THEN hash(digest) END AS body,
    size,
    last_modified
FROM query_table(source)
WHERE stratum = 'surface';

-- A name that does not exist has no URLs, whether or not the census asked for each.
CREATE MACRO missing_names(host_table, resource_table) AS TABLE
SELECT hash(host) AS site FROM query_table(host_table) WHERE dns_status = 'nxdomain'
EXCEPT
SELECT hash(host) FROM query_table(resource_table) WHERE outcome = 'ok';

CREATE TABLE url_changes AS
WITH paired AS (
    SELECT
        coalesce(b.site, a.site) AS site,
        coalesce(b.is_home, a.is_home) AS is_home,
        a.state AS seen_before,
        b.state AS seen_now,
        CASE
            WHEN a.body IS NOT NULL AND b.body IS NOT NULL THEN 'digest'
            WHEN b.confirmed THEN 'not_modified'
            WHEN (a.size = b.size) IS NOT NULL AND (a.last_modified = b.last_modified) IS NOT NULL THEN 'size_and_date'
            WHEN coalesce(a.size = b.size, a.last_modified = b.last_modified) IS NOT NULL THEN 'size_or_date'
            ELSE 'unmeasured'
        END AS evidence,
        evidence != 'not_modified'
        AND coalesce(a.body != b.body, a.size != b.size OR a.last_modified != b.last_modified, false) AS differs
    FROM observations('earlier_resources') AS a FULL JOIN observations('resources') AS b ON a.id = b.id
), judged AS (
    SELECT
        *,
        CASE WHEN coalesce(seen_before, 'not_visited') = 'not_visited'
            AND site IN (FROM missing_names('earlier_hosts', 'earlier_resources'))
        THEN 'no_name' ELSE coalesce(seen_before, 'not_visited') END AS was,
        CASE WHEN coalesce(seen_now, 'not_visited') = 'not_visited' AND site IN (FROM missing_names('hosts', 'resources'))
        THEN 'no_name' ELSE coalesce(seen_now, 'not_visited') END AS became
    FROM paired
    WHERE seen_before = 'resource' OR seen_now = 'resource'
)
SELECT
    site,
    is_home,
    CASE
        WHEN was != 'resource' THEN 'new'
        WHEN became IN ('not_found', 'no_name') THEN 'gone'
        WHEN became != 'resource' OR evidence = 'unmeasured' THEN 'unknown'
        WHEN differs THEN 'changed'
        ELSE 'unchanged'
    END AS change,
    CASE
        WHEN was IN ('not_found', 'no_name') THEN 'absent'
        WHEN was != 'resource' THEN 'unobserved'
        WHEN became != 'resource' THEN became
        ELSE evidence
    END AS detail,
    count(*) AS count
FROM judged
GROUP BY ALL;
