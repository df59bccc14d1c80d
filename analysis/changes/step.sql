-- For the report's trends, in one row: the volume like for like, and whether the two censuses saw the same.
SELECT
    growth_of((SELECT bytes FROM sites_in_both_before.totals), (SELECT bytes FROM sites_in_both_now.totals)) AS bytes_growth,
    saw_the_same
FROM likeness;
