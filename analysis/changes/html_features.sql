-- Unique pages with each feature, before and now.
-- `overall` is what each census counted, and has a shift only if both saw the same. `sites_in_both` is like for like.
SELECT
    basis, label, before, now, growth,
    denominator_before, share_before, old.site_mean_share AS site_mean_share_before,
    denominator_now, share_now, new.site_mean_share AS site_mean_share_now,
    points
FROM shifts('sides_of_html_features')
ORDER BY basis, now DESC, before DESC, label;
