-- Of the home pages that do not need scripts, the share to which scripts add a tenth or more of the `text`, any `links`
-- or any `resources`, and the share with links or resources in scope that the plain crawl never discovered.
WITH traits AS (
    SELECT
        undrawn,
        unnest([
            {label: 'text', holds: words > 0 AND 10 * plain_words <= 9 * words},
            {label: 'links', holds: links > plain_links},
            {label: 'missed_links', holds: missed_links > 0},
            {label: 'resources', holds: resources > plain_resources},
            {label: 'missed_resources', holds: missed_resources > 0}
        ], recursive := true)
    FROM rendered_sample
    WHERE is_home AND needs_scripts IS NOT true
)
FROM drawn_shares(traits)
ORDER BY list_position(['text', 'links', 'missed_links', 'resources', 'missed_resources'], label);
