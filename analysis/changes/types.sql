-- Unique resources and their volume by type, before and now.
-- `overall` is what each census counted, and has a shift only if both saw the same. `sites_in_both` is like for like.
SELECT
    basis, label, before, now, growth,
    denominator_before, share_before, if(before = 0, 0, old.bytes) AS bytes_before,
    denominator_now, share_now, if(now = 0, 0, new.bytes) AS bytes_now,
    points, CASE WHEN may_shift(basis) THEN growth_of(bytes_before, bytes_now) END AS bytes_growth
FROM shifts('sides_of_types')
ORDER BY basis, now DESC, before DESC, label;
