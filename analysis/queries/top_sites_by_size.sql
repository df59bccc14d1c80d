-- The hundred sites with the greatest volume. The figure of a `limited` site is incomplete.
SELECT
    host AS label, bytes AS count, sum(bytes) OVER () AS denominator, count / denominator AS share,
    count(*) OVER () AS ranked, limited OR unfinished AS limited, pages
FROM site_profiles
QUALIFY count > 0
ORDER BY count DESC, label
LIMIT 100;
