-- The pages of a random walk, by what the census has of them. In the row `held`, `high` is the most that the census's
-- coverage of unique pages can be, with 97.5% confidence. A walk cannot see deep pages, so there is no lower end.
WITH walked AS (
    SELECT *, split_part(place_of(url), '?', 1) AS path FROM walk_pages
), theirs AS (
    SELECT digest, text_digest, split_part(place_of(url), '?', 1) AS path, title FROM found WHERE is_page
), compared AS (
    -- Whatever may be a copy or a variant of a page of the census is held: a doubt can then only raise the bound.
    SELECT
        walked.*,
        CASE
            WHEN discovered.outcome = 'ok'
                OR walked.digest IN (SELECT digest FROM theirs)
                OR walked.text_digest IN (SELECT text_digest FROM theirs)
                OR (path || ' ' || coalesce(walked.title, '')) IN (SELECT path || ' ' || coalesce(title, '') FROM theirs)
                THEN 'held'
            WHEN discovered.outcome IS NULL THEN 'unseen'
            WHEN discovered.outcome IN ('limit', 'pending') THEN 'unvisited'
            ELSE 'failed'
        END AS label
    FROM walked LEFT JOIN discovered USING (url)
    WHERE coalesce(discovered.outcome, '') NOT IN ('skipped', 'trap')
        AND (discovered.outcome = 'ok' OR coalesce(place_of(walked.canonical) = place_of(url), true))
), by_text AS (
    -- A page that was met at several URLs counts once, and stands for no other.
    SELECT * REPLACE (if(count(*) OVER same > 1, 1, weight) AS weight)
    FROM compared
    WINDOW same AS (PARTITION BY coalesce(text_digest, digest, url))
    QUALIFY row_number() OVER (same ORDER BY label != 'held', url) = 1
), sampled AS (
    SELECT label, if(count(*) OVER same > 1, 1, weight) AS weight
    FROM by_text
    WINDOW same AS (PARTITION BY path, title)
    QUALIFY row_number() OVER (same ORDER BY label != 'held', url) = 1
), bound AS (
    -- The lower end of Horvitz and Thompson's total, and never under the pages that were seen.
    SELECT
        (SELECT count(*) FROM page_facts) AS census_pages,
        greatest(count(*), floor(sum(weight) - 1.96 * sqrt(sum(weight * (weight - 1)))))::BIGINT AS lacks_at_least
    FROM sampled
    WHERE label != 'held'
), counts AS (
    SELECT label, count(weight) AS count
    FROM sampled FULL JOIN (VALUES ('held')) AS always(label) USING (label)
    GROUP BY label
)
SELECT
    'coverage' AS topic,
    label,
    count,
    (SELECT count(*) FROM sampled) AS denominator,
    CASE
        WHEN label != 'held' THEN NULL
        WHEN lacks_at_least = 0 THEN 1
        ELSE ceil(1000 * census_pages / (census_pages + lacks_at_least)) / 1000
    END AS high,
    census_pages,
    lacks_at_least,
    walk,
    restarts,
    own_seeds,
    capped,
    walked_on
FROM counts, bound, (SELECT DISTINCT walk, restarts, own_seeds, capped, walked_on FROM walk_pages)
ORDER BY list_position(['held', 'unseen', 'unvisited', 'failed'], label);
