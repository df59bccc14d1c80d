-- Live registered domains, by capture and recapture between each pair of seed lists. The report quotes the first row.
-- A pair with a `refusal` has no `estimate`. `chapman` is the plain formula, which no check has touched.
WITH census AS (
    SELECT
        count(*) FILTER (resources > 0) AS counted,
        count(*) FILTER (undecided AND lists != []) AS unvisited
    FROM domain_captures
), kinds AS (
    SELECT
        *,
        split_part(first_list, ':', 1) IN ('zone', 'axfr') AS first_is_zone,
        split_part(second_list, ':', 1) IN ('zone', 'axfr') AS second_is_zone,
        -- A zone may rightly hold nearly all of another list.
        CASE WHEN if(on_first > on_second, first_is_zone, second_is_zone) THEN 1 ELSE 0.95 END AS most_shared
    FROM list_estimates JOIN list_dependence USING (first_list, second_list)
), judged AS (
    SELECT
        *,
        CASE
            WHEN is_sample THEN 'sample'
            WHEN unvisited > 0.01 * counted THEN 'unfinished'
            WHEN 'previous' IN (split_part(first_list, ':', 1), split_part(second_list, ':', 1)) THEN 'previous'
            WHEN first_is_zone AND second_is_zone THEN 'registry'
            WHEN shared < 7 THEN 'few'
            WHEN shared >= most_shared * least(on_first, on_second) THEN 'nested'
            WHEN agreement_z > 3 AND agreement_odds > 4 THEN 'copied'
            WHEN high < counted THEN 'contradicted'
        END AS refusal,
        CASE
            WHEN refusal IS NOT NULL THEN NULL
            WHEN abs(first_lean_z) > 2.5 AND abs(second_lean_z) > 2.5 THEN 'skewed'
            WHEN abs(agreement_z) > 2.5 THEN 'dependent'
        END AS warning,
        CASE WHEN refusal IS NULL THEN greatest(estimate, counted) END AS total,
        CASE WHEN refusal IS NULL THEN greatest(low, counted) END AS least_total,
        CASE WHEN refusal IS NULL THEN high END AS most_total
    FROM kinds CROSS JOIN census CROSS JOIN coverage_facts
)
SELECT
    first_list, second_list, on_first, on_second, shared, refusal, warning,
    agreement_z IS NOT NULL AS checked_by_third,
    counted, total AS estimate, least_total AS low, most_total AS high,
    total - counted AS missed,
    counted / total AS share, counted / most_total AS share_low, counted / least_total AS share_high,
    CASE WHEN refusal IS DISTINCT FROM 'sample' THEN chapman END AS chapman,
    CASE WHEN refusal IS DISTINCT FROM 'sample' THEN chapman_error END AS chapman_error
FROM judged
-- The sound pair with the most evidence. Failing one, the highest of the lower bounds.
ORDER BY
    refusal IS NOT NULL, warning IS NOT NULL, if(warning IS NULL, shared, least_total) DESC, first_list, second_list;
