-- Sites, by whether their name starts with www.
SELECT
    CASE WHEN starts_with(host, 'www.') THEN 'www' ELSE 'other' END AS label,
    count(*) AS count,
    sum(count(*)) OVER () AS denominator,
    count / denominator AS share
FROM sites
GROUP BY label
ORDER BY label DESC;
