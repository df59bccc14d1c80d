-- Each requested URL, as the hash `start`, with the `target` where its redirects end and the state of that.
-- It `leaves` if they end at another host.
CREATE TABLE link_ends AS
WITH requested AS MATERIALIZED (
    SELECT
        hash(url) AS target,
        CASE
            WHEN outcome = 'ok' THEN 'working'
            WHEN status IN (404, 410) OR dns_status = 'nxdomain' THEN 'broken'
            ELSE 'unreachable'
        END::ENUM('working', 'broken', 'unreachable', 'unchecked') AS state,
        outcome = 'ok' AND mime IN ('text/html', 'application/xhtml+xml') AS to_page
    FROM discovered
    WHERE outcome IN ('ok', 'redirect', 'http_error', 'network_error')
)
SELECT target AS start, target, state, to_page, false AS leaves FROM requested ANTI JOIN link_redirects ON start = target
UNION ALL
SELECT start, finish, state, to_page, link_redirects.host <> start_host
FROM link_redirects JOIN redirect_hops USING (start) LEFT JOIN requested ON target = finish;
