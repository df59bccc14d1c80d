-- The lower end of the exact 95% interval for how many of `whole` things have a trait, where `have` of `drawn` do.
-- The upper end is `whole` less that for those which lack it. It halves the range until the hypergeometric tail is 2.5%.
CREATE MACRO chance_of_so_many(have, drawn, whole, holders) AS list_sum(list_transform(
    generate_series(
        greatest(have, drawn - whole + holders)::BIGINT,
        -- Further terms are too small to matter.
        least(drawn, holders, have + 10 + 7 * sqrt(least(have, drawn - have)))::BIGINT
    ),
    lambda hits: exp(log_choices(holders, hits) + log_choices(whole - holders, drawn - hits) - log_choices(whole, drawn))
));
CREATE MACRO least_count(have, drawn, whole) AS list_reduce(
    list_transform(range(45), lambda _: [have - 1, ceil(have / greatest(drawn, 1) * whole)]::BIGINT[]),
    lambda ends, _: CASE
        WHEN ends[2] - ends[1] <= 1 THEN ends
        WHEN chance_of_so_many(have, drawn, whole, (ends[1] + ends[2]) // 2) > 0.025
        THEN [ends[1], (ends[1] + ends[2]) // 2]
        ELSE [(ends[1] + ends[2]) // 2, ends[2]]
    END
)[2];
