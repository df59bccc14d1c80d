-- Unique pages with their `age`, the seconds from their date to the visit. It is null without a date before
-- the visit. `band` b holds ages from 2^b years to twice that. `is_stated` is true without a valid Last-Modified.
CREATE VIEW page_ages AS
SELECT
    host,
    url,
    dated_at,
    last_modified IS NULL AS is_stated,
    floor(epoch(settled_at))::BIGINT AS visit,
    CASE WHEN visit > epoch(dated_at) THEN visit - epoch(dated_at)::BIGINT END AS age,
    (visit - age) // 86400 AS day,
    floor(log2(age / 31557600))::INTEGER AS band
FROM page_facts;
