-- Each redirect, from `start` to `next` as hashes, with the `host` that it leads to and the one that it leaves.
CREATE TABLE redirect_hops AS
SELECT
    hash(url) AS start,
    hash(redirect_to) AS next,
    discovered.host AS start_host,
    CASE WHEN redirect_to LIKE 'http%' THEN split_part(split_part(redirect_to, '/', 3), ':', 1) ELSE '' END AS host
FROM discovered
WHERE outcome = 'redirect' AND redirect_to IS NOT NULL;
