-- In one row: the domains in both surveys, by whether their use changed, and those in only one of them.
SELECT
    count(*) FILTER (earlier.use IS NOT NULL AND later.use IS NOT NULL) AS in_both,
    count(*) FILTER (earlier.use <> later.use AND is_seen(earlier.use) AND is_seen(later.use)) AS changed,
    count(*) FILTER (earlier.use = later.use AND is_seen(later.use)) AS unchanged,
    in_both - changed - unchanged AS unknown,
    count(*) FILTER (later.use IS NULL) AS only_earlier,
    count(*) FILTER (earlier.use IS NULL) AS only_later
FROM earlier_domains AS earlier FULL JOIN domains AS later USING (domain);
