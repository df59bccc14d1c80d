-- A domain that a bot check or robots.txt hides may be as active as before.
CREATE MACRO is_seen(its_use) AS its_use NOT IN ('unknown', 'blocked', 'excluded');
