-- Sites by server software, before and now.
-- `overall` is what each census counted, and has a shift only if both saw the same. `sites_in_both` is like for like.
SELECT basis, label, before, now, growth, denominator_before, share_before, denominator_now, share_now, points
FROM shifts('sides_of_server_software')
ORDER BY basis, now DESC, before DESC, label;
