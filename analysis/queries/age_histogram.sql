-- Unique pages by age at the visit, in bands that double. The band is null for the undated. Modes leave mass edits out.
WITH bands AS (
    SELECT band, sum(pages) AS count, coalesce(sum(pages) FILTER (mass_edit), 0) AS mass_edited
    FROM age_band_profiles
    GROUP BY band
)
SELECT
    band,
    365.25 * pow(2, band) AS from_days,
    2 * from_days AS to_days,
    count,
    mass_edited,
    coalesce(is_mode, false) AS is_mode,
    sum(count) OVER () AS denominator,
    count / denominator AS share
FROM bands LEFT JOIN (SELECT band, is_mode FROM age_modes WHERE host = '') USING (band)
ORDER BY band NULLS LAST;
