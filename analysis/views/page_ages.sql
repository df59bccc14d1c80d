-- Unique pages with their `age`, the seconds from Last-Modified to the visit. It is null without a valid date before
-- the visit. `band` b holds ages from 2^b years to twice that.
CREATE VIEW page_ages AS
SELECT
    host,
    url,
    last_modified,
    floor(epoch(settled_at))::BIGINT AS visit,
    CASE WHEN visit > epoch(last_modified) THEN visit - epoch(last_modified)::BIGINT END AS age,
    (visit - age) // 86400 AS day,
    floor(log2(age / 31557600))::INTEGER AS band
FROM pages;
