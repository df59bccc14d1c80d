"""Judging whether pages still bring anything new. Nothing here touches the network or the store.

A page is *fruitful* if it brings its host several new words or numbers, or a link to a new picture, document or
fruitful page. It is *slight* if it brings a little, and *barren* if less. Tokens, clocks, dates, evenly spaced numbers
and known passages in another order count for nothing.

URLs are grouped by *shape*: the first step of the path, with N for digits, and whether a subpath or a query follows. A
fruitful page resets the count of its shape, and its links are always followed. After too many barren pages of one shape
in a row, a URL of that shape is a trap if only barren or slight pages link to it. If a fruitful page links to it later,
it is crawled after all. The days of a weather station look barren and still end, so `runs` first asks for one URL far
ahead. That probe has a row in `transactions` only.

Whole copies of a site, such as untranslated language folders, are crawled in full. The count of barren subdomains is
each worker's own, and starts again when a crawl is resumed.
"""
