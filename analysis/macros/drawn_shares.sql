-- Shares of a frame, with exact 95% intervals, from a simple random sample given as rows of (label, undrawn, holds).
-- A null `holds` is non-response. It is not in `share`, and counts as a no for `low` and as a yes for `high`.
-- A label's rows may be those of a part of the frame, which is then taken to hold all the undrawn: that only widens.
CREATE MACRO drawn_shares(source) AS TABLE
WITH tallied AS (
    SELECT
        label, count(*) FILTER (holds) AS have, count(holds) AS known, count(*) AS drawn, max(undrawn) + count(*) AS whole
    FROM query_table(source)
    GROUP BY label
)
SELECT
    label,
    have AS count,
    known AS denominator,
    drawn - known AS unknown,
    round(have / nullif(known, 0), 6) AS share,
    round(least(least_count(have, drawn, whole) / whole, have / drawn), 6) AS low,
    round(1 - least(least_count(known - have, drawn, whole) / whole, (known - have) / drawn), 6) AS high
FROM tallied;
