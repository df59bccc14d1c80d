-- Where each redirect ends. URLs are 64-bit hashes here. A loop, or a chain past a browser's 20 steps, has no row.
CREATE TABLE link_redirects AS
WITH RECURSIVE hops AS MATERIALIZED (
    SELECT
        hash(url) AS start,
        hash(redirect_to) AS next,
        CASE WHEN redirect_to LIKE 'http%' THEN split_part(split_part(redirect_to, '/', 3), ':', 1) ELSE '' END AS host
    FROM discovered
    WHERE outcome = 'redirect' AND redirect_to IS NOT NULL
), chains AS (
    SELECT start, next AS finish, host, 1 AS steps FROM hops ANTI JOIN hops AS later ON hops.next = later.start
    UNION ALL
    SELECT hops.start, finish, chains.host, steps + 1 FROM chains JOIN hops ON hops.next = chains.start WHERE steps < 20
)
SELECT start, finish, host FROM chains;
