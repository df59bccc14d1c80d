-- The share of `home` pages, and of `other` pages, most of whose text or links come from scripts.
WITH traits AS (SELECT if(is_home, 'home', 'other') AS label, undrawn, needs_scripts AS holds FROM rendered_sample)
FROM drawn_shares(traits)
ORDER BY label;
