-- The hundred largest mass edits, each with its share of the site's dated pages.
SELECT
    host AS label,
    (DATE '1970-01-01' + day::INTEGER)::VARCHAR AS date,
    day * 86400 AS moment,
    pages AS count,
    dated AS denominator,
    count / denominator AS share,
    count(*) OVER () AS edits,
    count(DISTINCT host) OVER () AS edited_sites
FROM mass_edit_profiles
ORDER BY count DESC, label, date
LIMIT 100;
