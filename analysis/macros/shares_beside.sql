-- This census's shares beside those of 2001, from rows of (label, amount) and of (place, label, share). The classes of
-- 2001 go first. `now` is null for a class whose amount is unknown, and `then` for one that 2001 did not have.
CREATE MACRO shares_beside(ours, theirs) AS TABLE
WITH summed AS (SELECT label, sum(amount) AS amount, true AS is_met FROM query_table(ours) GROUP BY label)
SELECT label, if(is_met, amount, 0) / denominator AS now, share AS "then", denominator, coalesce(place, 1e6) AS place
FROM summed FULL JOIN query_table(theirs) USING (label), (SELECT sum(amount) AS denominator FROM summed)
WHERE denominator > 0;
