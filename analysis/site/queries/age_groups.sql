-- One host's groups, from the youngest.
SELECT *, pages AS count FROM age_group_profiles WHERE host = $host ORDER BY part;
