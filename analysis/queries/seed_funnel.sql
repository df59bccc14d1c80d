-- From the names that each kind of source gave to the seeds, with their total last.
SELECT * FROM seed_stages ORDER BY label = 'total', label;
