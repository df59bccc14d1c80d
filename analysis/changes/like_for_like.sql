CREATE VIEW later_resources AS FROM resources;
CREATE VIEW later_links AS FROM links;
CREATE VIEW later_transactions AS FROM transactions;
CREATE VIEW later_hosts AS FROM hosts;
CREATE VIEW later_variants AS FROM variants;

-- The resources whose fate is known, on the sites that have such in both censuses.
CREATE TABLE comparable AS
WITH known AS NOT MATERIALIZED (FROM url_fates WHERE is_known)
FROM known SEMI JOIN (
    SELECT site FROM known GROUP BY site HAVING count(before_id) > 0 AND count(now_id) > 0
) USING (site);

-- A census cut down to those. What only one of the two measured is unknown in both.
CREATE MACRO comparable_resources(source, is_earlier) AS TABLE
SELECT own.* REPLACE (if(lacks_size, NULL, size) AS size, if(lacks_digest, NULL, digest) AS digest)
FROM query_table(source) AS own JOIN comparable ON hash(url) = if(is_earlier, before_id, now_id);

CREATE MACRO comparable_hosts(source) AS TABLE
SELECT * REPLACE (if(host IN (
    SELECT host FROM later_hosts WHERE dns_status = 'no_answer'
    UNION SELECT host FROM earlier_hosts WHERE dns_status = 'no_answer'
), NULL, addresses) AS addresses)
FROM query_table(source);

-- Only if this holds is a difference between the two censuses' own counts a change of the web.
CREATE TABLE likeness AS
SELECT
    NOT EXISTS (FROM url_fates WHERE NOT is_known OR lacks_size)
    AND NOT EXISTS (
        FROM gaps('earlier_resources') AS a FULL JOIN gaps('resources') AS b ON a.id = b.id
        WHERE a.id IS NULL OR b.id IS NULL
    ) AS saw_the_same;

CREATE MACRO growth_of(before, now) AS round((now - before) / nullif(before, 0), 8);

CREATE MACRO may_shift(basis) AS basis = 'sites_in_both' OR (SELECT saw_the_same FROM likeness);

-- A metric before and now, from its rows for each `basis` and `side`. `old` and `new` are those rows.
CREATE MACRO shifts(source) AS TABLE
WITH sides AS MATERIALIZED (
    FROM query_table(source)
), paired AS (
    SELECT
        basis,
        label,
        coalesce(max(count) FILTER (side = 'before'), 0) AS before,
        coalesce(max(count) FILTER (side = 'now'), 0) AS now,
        any_value(sides) FILTER (side = 'before') AS old,
        any_value(sides) FILTER (side = 'now') AS new
    FROM sides
    GROUP BY basis, label
), wholes AS (
    SELECT
        basis,
        coalesce(max(denominator) FILTER (side = 'before'), 0) AS denominator_before,
        coalesce(max(denominator) FILTER (side = 'now'), 0) AS denominator_now
    FROM sides
    GROUP BY basis
)
SELECT
    *,
    before / nullif(denominator_before, 0) AS share_before,
    now / nullif(denominator_now, 0) AS share_now,
    CASE WHEN may_shift(basis) THEN growth_of(before, now) END AS growth,
    CASE WHEN may_shift(basis) THEN round(100 * (share_now - share_before), 6) END AS points
FROM paired JOIN wholes USING (basis);
