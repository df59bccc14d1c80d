-- Every site of either census, first those with the most resources new, gone or changed.
FROM site_changes ORDER BY "new" + gone + changed DESC, host;
