-- What each IPv4 machine runs: what most of its sites state, and in a tie the first in alphabetical order.
CREATE TABLE machine_servers AS
WITH placed AS (
    SELECT DISTINCT host, unnest(addresses) AS address, software, os, http_version FROM sites
)
SELECT address, trait, label
FROM placed UNPIVOT INCLUDE NULLS (label FOR trait IN (software, os, http_version))
WHERE NOT contains(address, ':')
GROUP BY address, trait, label
QUALIFY row_number() OVER (PARTITION BY address, trait ORDER BY label IS NULL, count(*) DESC, label) = 1;
