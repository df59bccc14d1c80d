-- Resources that add nothing to what their site shows elsewhere. `reason` is `same_page`, `selection`, `tool`, `feed`,
-- `soft_404` or `trap`. `variant_of` names the resource that stands for one, where that is known.
CREATE TABLE variants AS
WITH confirmed_traps AS (
    SELECT DISTINCT trap FROM discovered WHERE outcome = 'trap' AND trap IS NOT NULL
),
-- The first page of a tool brings the tool's own words, so the crawl could not tell it from an honest page.
first_of_tools AS (
    SELECT arg_min(hash(url), settled_at) AS id
    FROM found
    WHERE pattern IS NOT NULL
    GROUP BY pattern
    HAVING count(*) FILTER (view_kind = 'tool') >= greatest(3, count(*) - 1)
),
judged AS NOT MATERIALIZED (
    SELECT
        *,
        CASE
            WHEN soft_404 THEN 'soft_404'
            WHEN view_kind IS NOT NULL THEN view_kind
            WHEN mime IN ('application/rss+xml', 'application/atom+xml') THEN 'feed'
            WHEN (noindex OR canonical != url) AND id IN (FROM first_of_tools) THEN 'tool'
            WHEN barren_in IN (FROM confirmed_traps) THEN 'trap'
            WHEN barren_in IS NOT NULL AND host || '/*' IN (FROM confirmed_traps) THEN 'trap'
        END AS why
    FROM keyed_resources
),
-- Hashes stand for the texts, so that millions of pages are compared in little memory.
hashed AS MATERIALIZED (
    SELECT
        id, url, why, words, body, noindex,
        pattern IS NOT NULL AS has_pattern,
        CASE WHEN title IS NOT NULL THEN hash(title) END AS title,
        CASE WHEN text_digest IS NOT NULL THEN hash(text_digest) END AS text_digest,
        CASE WHEN why IS NULL THEN ('0x' || text_fingerprint)::UBIGINT END AS fingerprint,
        hash(address) AS place,
        hash(split_part(address, '?', 1)) AS path,
        hash(split_part(address, '/', 1)) AS home_place,
        CASE WHEN canonical != url THEN nullif(hash(place_of(canonical)), hash(address)) END AS named_place,
        canonical IS DISTINCT FROM url AS is_unclaimed
    FROM (SELECT *, place_of(url) AS address FROM judged WHERE why IS NOT NULL OR is_page)
),
-- The few pages that the steps below could pair with another. In each step, only what is left may stand for another,
-- so that a page and its original are never both dropped.
candidates AS (
    SELECT *, (is_unclaimed, contains(url, '?'), starts_with(url, 'http:'), length(url), url) AS rank
    FROM hashed
    WHERE why IS NULL AND (
        path IN (SELECT path FROM hashed GROUP BY path HAVING count(*) > 1)
        OR named_place IS NOT NULL
        OR place IN (SELECT named_place FROM hashed WHERE named_place IS NOT NULL)
        OR place = home_place
    )
),
-- At another scheme or name. Little else is asked, for two requests may get different notices and advertisements.
by_place AS (
    SELECT
        *,
        first_value(url) OVER twins AS original,
        body = first_value(body) OVER twins AS is_copy,
        text_digest = first_value(text_digest) OVER twins
        OR bit_count(xor(fingerprint, first_value(fingerprint) OVER twins)) <= 12 AS is_alike
    FROM candidates
    WINDOW twins AS (PARTITION BY place, title ORDER BY rank)
),
left_by_place AS (
    SELECT * EXCLUDE (original) FROM by_place WHERE url = original OR NOT coalesce(is_alike OR is_copy, false)
),
-- At another query. Pages of pictures may differ in nothing else, so they must embed the same as well.
alike AS (
    SELECT id, url, rank, body, path, text_digest
    FROM left_by_place
    WHERE words >= 20 AND text_digest IS NOT NULL
    WINDOW same AS (PARTITION BY path, text_digest)
    -- The digest leaves out dates and times. Where the crawl has counted page after page, they differ in those.
    QUALIFY count(*) OVER same > 1 AND count_if(has_pattern) OVER same <= 2
),
embedded AS (
    SELECT id, bit_xor(DISTINCT hash(place_of(target))) AS files
    FROM (SELECT hash(source) AS id, target FROM links WHERE kind = 'embed')
    WHERE id IN (SELECT id FROM alike) AND hash(target) NOT IN (SELECT hash(url) FROM discovered WHERE outcome = 'skipped')
    GROUP BY id
),
by_query AS (
    SELECT id, url, first_value(url) OVER same AS original, body = first_value(body) OVER same AS is_copy
    FROM alike LEFT JOIN embedded USING (id)
    WINDOW same AS (PARTITION BY path, text_digest, files ORDER BY rank)
    QUALIFY url != original
),
left_by_query AS (
    FROM left_by_place ANTI JOIN by_query USING (id)
),
naming AS (
    SELECT *, count(*) OVER (PARTITION BY named_place) AS naming_the_same FROM left_by_query WHERE named_place IS NOT NULL
),
-- At another address, if the site says so and the pages bear it out. A title that the whole site has bears out nothing.
by_canonical AS (
    SELECT page.url, arg_min(named.url, named.rank) AS original, bool_or(page.body = named.body) AS is_copy
    FROM naming AS page
    JOIN left_by_query AS named ON named.place = page.named_place AND named.title = page.title
    LEFT JOIN left_by_query AS home ON home.place = page.home_place AND home.title = page.title
    WHERE named.named_place IS NULL AND named.place != named.home_place
        AND (
            page.text_digest = named.text_digest
            OR home.url IS NULL AND bit_count(xor(page.fingerprint, named.fingerprint)) <= 6
            -- A template that is wrong names one page from many. A print view is nearly alone in naming its page.
            OR home.url IS NULL AND page.naming_the_same <= 3 AND page.noindex AND NOT named.noindex
        )
    GROUP BY page.url
),
same_pages AS (
    SELECT url, original, is_copy FROM by_place WHERE url != original AND is_alike
    UNION ALL SELECT url, original, is_copy FROM by_query
    UNION ALL SELECT url, original, is_copy FROM by_canonical
)
SELECT url, why AS reason, NULL::TEXT AS variant_of FROM hashed WHERE why IS NOT NULL
UNION ALL
-- The copy of a variant is a variant too, for no variant stands for copies.
SELECT url, 'same_page', original FROM same_pages
WHERE NOT is_copy OR original IN (SELECT url FROM same_pages WHERE NOT is_copy);
