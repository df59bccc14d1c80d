-- The median words, links and resources of the home pages that do not need scripts, without scripts and with them.
WITH amounts AS (
    FROM (FROM rendered_sample WHERE is_home AND needs_scripts IS NOT true)
    UNPIVOT INCLUDE NULLS (amount FOR label IN (plain_words, words, plain_links, links, plain_resources, resources))
)
FROM drawn_medians(amounts)
ORDER BY list_position(['plain_words', 'words', 'plain_links', 'links', 'plain_resources', 'resources'], label);
