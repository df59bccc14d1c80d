-- Signs that two seed lists are not independent. Each `…_z` is in standard deviations from what chance would give.
CREATE TABLE list_dependence AS
WITH sums AS (
    SELECT
        first_list, second_list,
        sum(on_first) AS n1, sum(on_second) AS n2, sum(shared) AS m,
        sum(size_class * shared) AS shared_size,
        sum(size_class * on_first) / n1 AS first_mean,
        sum(size_class * on_second) / n2 AS second_mean,
        sum(size_class ** 2 * on_first) / n1 - first_mean ** 2 AS first_variance,
        sum(size_class ** 2 * on_second) / n2 - second_mean ** 2 AS second_variance,
        -- Mantel and Haenszel's test and odds ratio, over the classes of size.
        sum(third_shared - third_first * third_second / third) FILTER (third > 1) AS excess,
        sum(third_first * third_second * (third - third_first) * (third - third_second) / (third ** 2 * (third - 1)))
            FILTER (third > 1) AS excess_variance,
        sum(third_shared * (third - third_first - third_second + third_shared) / third) FILTER (third > 1) AS agreeing,
        sum((third_first - third_shared) * (third_second - third_shared) / third) FILTER (third > 1) AS differing
    FROM list_overlaps
    GROUP BY first_list, second_list
)
SELECT
    first_list, second_list,
    -- Whether the domains that a list has, among those of the other, are larger than those that it lacks.
    (shared_size - m * second_mean) / sqrt(nullif(greatest(m * (1 - m / n2) * second_variance, 0), 0)) AS first_lean_z,
    (shared_size - m * first_mean) / sqrt(nullif(greatest(m * (1 - m / n1) * first_variance, 0), 0)) AS second_lean_z,
    excess / sqrt(nullif(excess_variance, 0)) AS agreement_z,
    agreeing / greatest(differing, 0.5) AS agreement_odds
FROM sums;
