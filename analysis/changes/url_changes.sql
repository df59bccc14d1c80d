-- URLs that differ only by parameters that defeat a cache are one URL.
CREATE TABLE shared_ids AS
SELECT DISTINCT hash(plain_url(url)) AS id
FROM (SELECT url FROM earlier_resources UNION ALL SELECT url FROM resources)
WHERE contains(url, '?') AND plain_url(url) != url;

-- Hashes stand for texts, so that tens of millions of rows join in little memory.
CREATE MACRO observations(source, its_variants) AS TABLE
WITH observed AS NOT MATERIALIZED (
    SELECT
        hash(plain_url(url)) AS id,
        hash(url) AS exact_id,
        hash(host) AS site,
        verdict(outcome, status, dns_status) AS state,
        hash(url) IN (SELECT hash(url) FROM query_table(its_variants)) AS is_variant,
        coalesce(soft_404, false) AS soft_404,
        -- A 304 vouches only for the census whose dates and tags were sent.
        coalesce(status = 304, false) AND began_since_earlier() AS confirmed,
        ends_with(url, '://' || host || '/') AS is_home,
        coalesce(mime IN ('text/html', 'application/xhtml+xml'), false) AS is_page,
        CASE WHEN digest IS NOT NULL THEN hash(digest) END AS body,
        CASE WHEN text_digest IS NOT NULL THEN hash(text_digest) END AS "text",
        TRY_CAST('0x' || text_fingerprint AS UBIGINT) AS fingerprint,
        words,
        size,
        last_modified
    FROM query_table(source)
    WHERE stratum = 'surface'
)
FROM observed ANTI JOIN shared_ids USING (id)
UNION ALL
FROM observed SEMI JOIN shared_ids USING (id)
QUALIFY 1 = row_number() OVER (
    PARTITION BY id ORDER BY state != 'resource', state IN ('not_found', 'no_name'), is_variant, exact_id
);

-- The most bits of a fingerprint that a clock may turn. Its words are in a dozen of the text's three-word runs at
-- most, and each bit turns with a chance that grows with the angle between the two texts. The rest is a margin.
CREATE MACRO bits_of_a_clock(words) AS 3 + 1.5 * 64 / pi() * acos(1 - 12 / greatest(coalesce(words, 60), 12));

-- A name that does not exist has no URLs, whether or not the census asked for each.
CREATE MACRO missing_names(host_table, resource_table) AS TABLE
SELECT hash(host) AS site FROM query_table(host_table) WHERE dns_status = 'nxdomain'
EXCEPT
SELECT hash(host) FROM query_table(resource_table) WHERE outcome = 'ok';

-- What became of each URL that is a resource, and no variant, in either census. `detail` says on what evidence, or why
-- there is none. `is_known` says that both censuses could tell whether it was there.
CREATE TABLE url_fates AS
WITH paired AS (
    SELECT
        coalesce(b.site, a.site) AS site,
        coalesce(b.is_home, a.is_home) AS is_home,
        a.exact_id AS before_id,
        b.exact_id AS now_id,
        (a.size IS NULL) != (b.size IS NULL) AS one_size,
        (a.body IS NULL) != (b.body IS NULL) AS one_digest,
        a.state AS seen_before,
        b.state AS seen_now,
        a.is_variant AS was_variant,
        b.is_variant,
        b.soft_404,
        CASE
            WHEN a.body = b.body THEN 'digest'
            WHEN a.text IS NOT NULL AND b.text IS NOT NULL THEN 'text'
            WHEN b.confirmed THEN 'not_modified'
            -- An older census has only a fingerprint of the text, which can prove a large change and nothing else.
            WHEN a.is_page AND b.is_page THEN if(
                bit_count(xor(a.fingerprint, b.fingerprint)) > bits_of_a_clock(coalesce(b.words, a.words)),
                'fingerprint',
                'no_text'
            )
            WHEN a.body != b.body THEN 'digest'
            WHEN (a.size = b.size) IS NOT NULL AND (a.last_modified = b.last_modified) IS NOT NULL THEN 'size_and_date'
            WHEN coalesce(a.size = b.size, a.last_modified = b.last_modified) IS NOT NULL THEN 'size_or_date'
            ELSE 'unmeasured'
        END AS evidence,
        CASE evidence
            WHEN 'text' THEN a.text != b.text
            WHEN 'fingerprint' THEN true
            WHEN 'digest' THEN a.body != b.body
            WHEN 'not_modified' THEN false
            WHEN 'no_text' THEN false
            ELSE coalesce(a.size != b.size OR a.last_modified != b.last_modified, false)
        END AS differs
    FROM observations('earlier_resources', 'earlier_variants') AS a
    FULL JOIN observations('resources', 'variants') AS b ON a.id = b.id
), judged AS (
    SELECT
        *,
        CASE WHEN was_variant THEN 'variant' WHEN coalesce(seen_before, 'not_visited') = 'not_visited'
            AND site IN (FROM missing_names('earlier_hosts', 'earlier_resources'))
        THEN 'no_name' ELSE coalesce(seen_before, 'not_visited') END AS was,
        CASE WHEN is_variant THEN 'failed' WHEN coalesce(seen_now, 'not_visited') = 'not_visited'
            AND site IN (FROM missing_names('hosts', 'resources'))
        THEN 'no_name' ELSE coalesce(seen_now, 'not_visited') END AS became
    FROM paired
    -- A variant in either census is left out, unless it has turned into a page of its own, or a page into a soft 404.
    WHERE CASE
        WHEN is_variant THEN soft_404 AND seen_before = 'resource' AND NOT was_variant AND differs
        WHEN was_variant THEN seen_now = 'resource' AND differs
        ELSE seen_before = 'resource' OR seen_now = 'resource'
    END
)
SELECT
    site,
    is_home,
    CASE
        WHEN was != 'resource' THEN 'new'
        WHEN became IN ('not_found', 'no_name') THEN 'gone'
        WHEN became != 'resource' OR evidence IN ('unmeasured', 'no_text') THEN 'unknown'
        WHEN differs THEN 'changed'
        ELSE 'unchanged'
    END AS change,
    CASE
        WHEN was IN ('not_found', 'no_name') THEN 'absent'
        WHEN was != 'resource' THEN 'unobserved'
        WHEN became != 'resource' THEN became
        ELSE evidence
    END AS detail,
    CASE
        WHEN was = 'resource' THEN became IN ('resource', 'not_found', 'no_name')
        ELSE was IN ('not_found', 'no_name', 'variant') OR judged.now_id IN (FROM fresh)
    END AS is_known,
    CASE WHEN was = 'resource' THEN before_id END AS before_id,
    CASE WHEN became = 'resource' THEN now_id END AS now_id,
    was = became AND one_size AS lacks_size,
    was = became AND one_digest AS lacks_digest
FROM judged;

CREATE TABLE url_changes AS SELECT site, is_home, change, detail, count(*) AS count FROM url_fates GROUP BY ALL;
