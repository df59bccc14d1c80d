-- IPv4 machines by software, operating system and HTTP version. The label is null where none of their sites tells.
SELECT
    trait,
    label,
    count(*) AS count,
    sum(count(*)) OVER (PARTITION BY trait) AS denominator,
    count / denominator AS share
FROM machine_servers
GROUP BY trait, label
ORDER BY trait, count DESC, label;
