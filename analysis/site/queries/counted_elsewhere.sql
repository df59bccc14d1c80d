-- The site that stands for most of one host's pages, if others stand for at least half of them.
WITH own AS (
    SELECT if(verdict = 'copy', split_part(split_part(counted_as, '/', 3), ':', 1), host) AS original
    FROM found
    WHERE host = $host AND is_page AND verdict <> 'variant'
)
SELECT original AS host, count(*) AS count, (SELECT count(*) FROM own) AS pages
FROM own SEMI JOIN site_profiles ON original = host
WHERE original <> $host
GROUP BY original
QUALIFY 2 * sum(count(*)) OVER () >= (SELECT count(*) FROM own)
ORDER BY count DESC, original
LIMIT 1;
