-- Live domains on one or both of two seed lists, by size, for each pair of the 12 longest. `third_…` counts them
-- among the domains of the other lists, where even those on neither can be seen.
CREATE TABLE list_overlaps AS
WITH live AS MATERIALIZED (
    SELECT lists, floor(log2(resources))::INTEGER AS size_class, count(*) AS domains
    FROM domain_captures
    WHERE resources > 0
    GROUP BY ALL
), longest AS MATERIALIZED (
    SELECT name
    FROM (SELECT unnest(lists) AS name, domains FROM live)
    GROUP BY name
    ORDER BY sum(domains) DESC, name
    LIMIT 12
), placed AS (
    SELECT
        one.name AS first_list, other.name AS second_list, size_class, domains,
        list_contains(lists, one.name) AS in_first,
        list_contains(lists, other.name) AS in_second,
        -- An earlier census grew from these same lists, so it is no witness.
        len(list_filter(lists, lambda name: split_part(name, ':', 1) != 'previous'))
            > in_first::INTEGER + in_second::INTEGER AS in_third
    FROM longest AS one JOIN longest AS other ON one.name < other.name CROSS JOIN live
)
SELECT
    first_list, second_list, size_class,
    sum(domains * in_first::INTEGER)::DOUBLE AS on_first,
    sum(domains * in_second::INTEGER)::DOUBLE AS on_second,
    sum(domains * (in_first AND in_second)::INTEGER)::DOUBLE AS shared,
    sum(domains * in_third::INTEGER)::DOUBLE AS third,
    sum(domains * (in_third AND in_first)::INTEGER)::DOUBLE AS third_first,
    sum(domains * (in_third AND in_second)::INTEGER)::DOUBLE AS third_second,
    sum(domains * (in_third AND in_first AND in_second)::INTEGER)::DOUBLE AS third_shared
FROM placed
GROUP BY ALL;
