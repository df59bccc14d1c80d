-- The crawl's time in equal steps, idle ones included: days (UTC), or less for a crawl of under three days.
CREATE TABLE crawl_steps AS
WITH span AS (
    SELECT epoch(min(earliest)) AS began, epoch(max(latest)) AS ended
    FROM (
        SELECT min(discovered_at) AS earliest, greatest(max(discovered_at), max(settled_at)) AS latest FROM discovered
        UNION ALL
        SELECT min(started_at), max(started_at) FROM transactions
    )
), chosen AS (
    SELECT *, coalesce(list_filter([1, 10, 60, 600, 3600], lambda s: ended - began < 72 * s)[1], 86400) AS step_seconds
    FROM span
)
SELECT
    unnest(range(floor(began / step_seconds)::BIGINT, floor(ended / step_seconds)::BIGINT + 1)) AS step,
    step_seconds,
    ended - began AS crawl_seconds
FROM chosen;
