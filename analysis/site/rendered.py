"""The tables of pages loaded in a browser, as the site has them."""

from typing import Final

from netcensus.rules.contacts import HIDDEN

LONGEST_THUMBNAIL: Final = 400_000  # Characters of Base64.

_IS_WITHHELD: Final = "withheld(party) OR withheld('www.' || party)"

STATEMENTS: Final = {
    "rendered_pages": f"""
        SELECT * REPLACE (
            list_transform(third_parties, lambda party: if({_IS_WITHHELD}, '{HIDDEN}', party)) AS third_parties
        )
        FROM rendered_pages
    """,
    # Base64 that starts as a JPEG does, and nothing else, since a page puts it in a URL.
    "rendered_thumbnails": f"""
        SELECT host, jpeg
        FROM rendered_thumbnails
        ANTI JOIN (
            SELECT host FROM (SELECT host, unnest(list_append(third_parties, url)) AS party FROM rendered_pages)
            WHERE {_IS_WITHHELD}
        ) USING (host)
        WHERE regexp_full_match(jpeg, '/9j/[A-Za-z0-9+/]+=?=?') AND length(jpeg) <= {LONGEST_THUMBNAIL}
    """,
}
