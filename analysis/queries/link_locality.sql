-- Links that stay on their site and links that leave it, over all links and as the mean of the sites' own shares.
SELECT
    label,
    sum(number) AS count,
    sum(links) AS denominator,
    count / denominator AS share,
    count(*) AS site_denominator,
    avg((number / links)::DECIMAL(18, 15)) AS site_mean_share
FROM (SELECT links, links - links_out AS internal, links_out AS external FROM site_link_profiles WHERE links > 0)
UNPIVOT (number FOR label IN (internal, external))
GROUP BY label
ORDER BY label DESC;
