-- The hundred sites with the most links to other hosts. The figure of a `limited` site is incomplete.
SELECT
    host AS label, links_out AS count, sum(links_out) OVER () AS denominator, count / denominator AS share,
    count(*) OVER () AS ranked, limited OR unfinished AS limited
FROM site_profiles JOIN site_link_profiles USING (host)
QUALIFY count > 0
ORDER BY count DESC, label
LIMIT 100;
