-- One host's unique pages by band of age, in the form of the metric age_histogram.
SELECT
    band,
    365.25 * pow(2, band) AS from_days,
    2 * from_days AS to_days,
    sum(pages)::BIGINT AS count,
    coalesce(sum(pages) FILTER (mass_edit), 0)::BIGINT AS mass_edited,
    bool_or(is_mode) AS is_mode,
    (sum(sum(pages)) OVER ())::BIGINT AS denominator,
    count / denominator AS share
FROM age_band_profiles
WHERE host = $host
GROUP BY band
ORDER BY band NULLS LAST;
