-- Where each redirect ends. URLs are 64-bit hashes here. A loop, or a chain past a browser's 20 steps, has no row.
CREATE TABLE link_redirects AS
WITH RECURSIVE chains AS (
    SELECT start, next AS finish, host, 1 AS steps FROM redirect_hops WHERE next NOT IN (SELECT start FROM redirect_hops)
    UNION ALL
    SELECT hops.start, finish, chains.host, steps + 1
    FROM chains JOIN redirect_hops AS hops ON hops.next = chains.start
    WHERE steps < 20
)
SELECT start, finish, host FROM chains;
