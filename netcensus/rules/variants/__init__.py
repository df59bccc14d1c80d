"""Which URLs only show a page another way, and which act. See docs/methods/counting.md#variants.

A page is judged if its URL has a query or a verb. Page numbers and languages count as neither. Its own text, without
that of its links, is compared with all that the host has shown. Three more kinds of evidence are weighed, and none
decides alone:

- A *verb* is what several pages have added to their own name in a link: `/news/7/print`, `?id=start&do=revisions`.
- A *mark* is a well-known word for a tool (`history`), a selection (`orderby`) or a campaign.
- The *site's word* is a canonical address elsewhere, or `noindex` on a site that has other pages.

Doubted URLs are grouped by *pattern*: the verb and the names of the parameters, with the value where it is a command.
Once a pattern has given several variants in a row, its URLs are skipped. A few are still tried, and one that brings
something queues the others again. Three rules keep an honest site whole:

- A URL is skipped only if every link to it looked like a link to a view.
- A value that has not been tried may name a record, so it is requested unless other evidence is against it.
- The next step of a run, such as `?day=8` from `?day=7`, is likewise left to the rule for traps.

Of a file that exists only under hashes of its versions, the first that is fetched counts, which may not be the newest.
After the crawl, the view `variants` adds what needs the whole census.
"""
