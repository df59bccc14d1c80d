-- The neighbourhood: distinct URLs by scheme, and the references to them.
SELECT name AS label, targets AS count, sum(targets) OVER () AS denominator, count / denominator AS share, total AS referred
FROM neighbourhood
ORDER BY count DESC, label;
