-- The lower median for each label, from rows of (label, value). Unknown values are left out.
-- A quantile would hold every value in memory. So tallies find the band that has the median, and only that is sorted.
CREATE MACRO label_medians(source) AS TABLE
WITH banded AS NOT MATERIALIZED (
    SELECT label, value, floor(8 * ln(greatest(value, 0.001))) AS band FROM query_table(source) WHERE value IS NOT NULL
), middles AS (
    SELECT
        label, band,
        (sum(count(*)) OVER (PARTITION BY label) + 1) // 2
            - sum(count(*)) OVER (PARTITION BY label ORDER BY band) + count(*) AS place
    FROM banded
    GROUP BY label, band
    QUALIFY place BETWEEN 1 AND count(*)
)
SELECT label, value AS median
FROM banded JOIN middles USING (label, band)
QUALIFY row_number() OVER (PARTITION BY label ORDER BY value) = place;
