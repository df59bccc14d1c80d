-- Resources on the definitions of 2001: one for each body, variants included, dated by Last-Modified alone. The topics
-- `types`, `years` and `ages` divide all of them, and `features` and `versions` the pages.
SELECT * FROM classes_of_2001 ORDER BY topic, count DESC, label;
