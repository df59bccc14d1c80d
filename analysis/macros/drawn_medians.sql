-- Medians of a frame, with 95% intervals that assume nothing of the distribution, from a simple random sample given as
-- rows of (label, undrawn, amount). The ends are drawn values, whose ranks follow from the hypergeometric law. A null
-- `amount` is non-response, and counts as zero for `low` and as endless for `high`, which is null if nothing bounds it.
CREATE MACRO drawn_medians(source) AS TABLE
WITH tallied AS (
    SELECT
        label, list(amount ORDER BY amount) FILTER (amount IS NOT NULL) AS amounts,
        count(amount) AS known, count(*) AS drawn, max(undrawn) + count(*) AS whole
    FROM query_table(source)
    GROUP BY label
), halves AS (
    -- `half` is the frame up to its median (for the lower end), or before it (for the upper end).
    SELECT
        label, drawn, whole, is_lower, (whole - 1) // 2 + is_lower::BIGINT AS half,
        unnest(generate_series(greatest(drawn - whole + half, 0), least(drawn, half))) AS hits
    FROM tallied, (VALUES (true), (false)) AS ends(is_lower)
), chances AS (
    SELECT
        label, is_lower, hits,
        sum(exp(log_choices(half, hits) + log_choices(whole - half, drawn - hits) - log_choices(whole, drawn)))
            OVER (PARTITION BY label, is_lower ORDER BY hits) AS of_so_few
    FROM halves
), ranks AS (
    SELECT
        label,
        min(hits) FILTER (is_lower AND of_so_few > 0.025) AS low_rank,
        min(hits) FILTER (NOT is_lower AND of_so_few >= 0.975) + 1 AS high_rank
    FROM chances
    GROUP BY label
)
SELECT
    label,
    known AS denominator,
    drawn - known AS unknown,
    amounts[(known + 1) // 2] AS median,
    if(low_rank > drawn - known, amounts[low_rank - drawn + known], 0) AS low,
    amounts[high_rank] AS high
FROM tallied JOIN ranks USING (label);
