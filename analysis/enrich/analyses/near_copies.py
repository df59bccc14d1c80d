"""Clusters of unique pages whose text is nearly the same, from the fingerprint that the crawl took of every page.

A template with little text gives unlike pages one fingerprint, so a cluster is split by title and by size. Pages of a
template that all have one title still count as near copies. More bits would suit a small census. But of a hundred
million random fingerprints, 0.2% meet a stranger within 7 bits, and 1.4% within 8.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from netcensus.files.drafts import Scratch

from .. import Analysis, Column, Table
from ..terms import define

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

NEAR_BITS: Final = 7  # At 8, one in seventy of a hundred million pages would meet a stranger by chance.
SIZE_RATIO: Final = 2  # Pages with little text may agree in it and in nothing else.
MOST_TITLES: Final = 10  # Under more, one text is a shell that many sites share: "Please enable JavaScript".

# The order of exact copies: the earliest valid date, then the least URL.
_RANK: Final = """
    CREATE TABLE fingerprinted AS
    SELECT
        row_number() OVER (ORDER BY dated_at NULLS LAST, url) AS place,
        url, host, size, ('0x' || text_fingerprint)::UBIGINT AS fingerprint,
        -- Less digits, as in the fingerprint, and less the site's name, which a parked page puts there.
        regexp_replace(replace(lower(coalesce(title, '')), regexp_replace(host, '^www\\.', ''), ''),
            'www\\.|[^\\pL\\pM]', '', 'g') AS title
    FROM pages
    WHERE regexp_full_match(text_fingerprint, '[0-9a-f]{16}');
    CREATE TABLE centres (fingerprint UBIGINT, centre UBIGINT);
"""
_DISTINCT: Final = "SELECT fingerprint FROM fingerprinted GROUP BY fingerprint ORDER BY min(place)"
# A template with little text in it gives unlike pages one fingerprint. Their titles and sizes still tell them apart.
_SPLIT: Final = f"""
    CREATE TABLE placed AS
    SELECT place, hash(host) AS site, size, title, fingerprint, coalesce(centre, fingerprint) AS cluster
    FROM fingerprinted LEFT JOIN centres USING (fingerprint);

    CREATE TABLE clustered AS
    FROM placed JOIN (
        SELECT cluster, arg_min(size, place) AS first_size FROM placed GROUP BY cluster HAVING count(*) > 1
    ) USING (cluster);

    CREATE TABLE templates AS
    SELECT cluster
    FROM (
        SELECT cluster, count(*) AS titles, min(title) AS one, max(title) AS other
        FROM (SELECT DISTINCT cluster, title FROM clustered) GROUP BY cluster HAVING titles > 1
    ) JOIN (
        SELECT cluster, max(titles) AS on_one_site
        FROM (SELECT cluster, count(DISTINCT hash(title)) AS titles FROM clustered GROUP BY cluster, site)
        GROUP BY cluster
    ) USING (cluster)
    -- "Print: Budget" is still "Budget".
    WHERE titles > {MOST_TITLES} OR (on_one_site > 1 AND (titles > 2 OR NOT (one IN other OR other IN one)));

    CREATE TABLE parts AS
    SELECT place, fingerprint, hash(
        cluster,
        CASE WHEN templates.cluster IS NOT NULL THEN title END,
        round(ln(greatest(size, 1) / greatest(first_size, 1)) / ln({SIZE_RATIO**2}))::INTEGER * (size > 0)::INTEGER
    ) AS part
    FROM clustered LEFT JOIN templates USING (cluster);
"""
_COPIES: Final = """
    WITH firsts AS (
        SELECT part, arg_min(fingerprint, place) AS first FROM parts GROUP BY part
    ), kept AS (
        -- A part may have lost its centre. Those too far from its new one keep only their equals.
        SELECT place, part, if(bit_count(xor(fingerprint, first)) <= $bits, first, fingerprint) AS centre
        FROM parts JOIN firsts USING (part)
    ), originals AS (
        SELECT part, centre, min(place) AS original_place FROM kept GROUP BY ALL
    )
    SELECT copied.url, copied.host, copied.size, original.url AS original, original.host AS original_host,
        bit_count(xor(copied.fingerprint, original.fingerprint)) AS distance
    FROM kept
    JOIN originals USING (part, centre)
    JOIN fingerprinted AS copied USING (place)
    JOIN fingerprinted AS original ON original.place = original_place
    WHERE kept.place <> original_place
    ORDER BY copied.url
"""


class NearCopies(Analysis):
    name = "near_copies"
    bits = NEAR_BITS
    tables = {  # noqa: RUF012
        "near_copies": Table(
            "One row for each unique page whose text is nearly that of another, which stands for it.",
            (
                Column("url", "text", "The copy."),
                Column("host", "text", "Its site."),
                Column("size", "integer", "Its bytes."),
                Column("original", "text", "The page of its cluster with the earliest date, then the least URL."),
                Column("original_host", "text", "The site of that page."),
                Column("distance", "integer", f"Bits in which their fingerprints differ, from 0 to {NEAR_BITS}."),
            ),
        )
    }

    def finish(self, database: "duckdb.DuckDBPyConnection") -> Iterator[tuple[str, "pa.RecordBatchReader"]]:
        import pyarrow as pa

        from ..simhash_clusters import Clusters

        define(database, "pages")
        database.execute(_RANK)
        with Scratch() as scratch:
            batches = (batch[0].to_numpy() for batch in database.sql(_DISTINCT).to_arrow_reader())
            for members in Clusters(batches, scratch, self.bits).members():
                database.from_arrow(pa.table(list(members), ["fingerprint", "centre"])).insert_into("centres")
        database.execute(_SPLIT)
        yield "near_copies", database.sql(_COPIES, params={"bits": self.bits}).to_arrow_reader(100_000)
