-- The years that resources have.
SELECT coalesce(year::VARCHAR, 'undated') AS choice FROM resources GROUP BY year ORDER BY year DESC NULLS LAST;
