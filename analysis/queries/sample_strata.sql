-- The strata that a sample was drawn from. `unknown` counts the domains that had no earlier size.
SELECT * EXCLUDE (sample_stratum) FROM drawn_strata ORDER BY sample_stratum;
