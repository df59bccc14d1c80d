-- Addresses that serve the web in the ranges of the seeds' sweep, with Wilson's 95% interval, corrected for the share
-- drawn. A whole sweep gives an exact count. Addresses that were left alone count as having no server.
WITH drawn AS (
    SELECT
        addresses, swept + left_alone AS drawn, left_alone, servers,
        servers / (swept + left_alone) AS share,
        -- The square of 1.96, over the size of an equally precise sample from endless addresses.
        1.96 ** 2 / (swept + left_alone) * (addresses - swept - left_alone) / greatest(addresses - 1, 1) AS slack
    FROM coverage_facts
    WHERE probed AND swept > 0 AND left_alone >= 0 AND servers BETWEEN 0 AND swept AND swept + left_alone <= addresses
), bounded AS (
    SELECT
        *,
        addresses * (share + slack / 2) / (1 + slack) AS middle,
        addresses * sqrt(slack * share * (1 - share) + slack ** 2 / 4) / (1 + slack) AS margin
    FROM drawn
)
SELECT
    addresses, drawn, left_alone, servers, share,
    round(addresses * share)::BIGINT AS estimate,
    greatest(floor(round(middle - margin, 3))::BIGINT, servers) AS low,
    least(ceil(round(middle + margin, 3))::BIGINT, addresses - drawn + servers) AS high
FROM bounded;
