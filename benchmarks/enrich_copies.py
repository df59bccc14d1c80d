"""Precision and recall of near copies on real manuals with generated edits, and the time for generated fingerprints.

python -m benchmarks.enrich_copies threshold MANUALS   # a folder of Debian packages, each unpacked under its name
python -m benchmarks.enrich_copies accuracy MANUALS [SEED]
python -m benchmarks.enrich_copies speed PAGES

A true near copy shares at least 80% of the distinct runs of three words in the pair. The threshold is chosen on other
manuals than accuracy is measured on. The published figures are of seed 2.
"""

import random
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
from scipy import sparse

from netcensus.analysis.enrich import finishing
from netcensus.analysis.enrich.analyses.near_copies import NearCopies
from netcensus.content.page import read_page
from netcensus.content.shingles import fingerprint, shingles_of
from tests.analysis.enrich.support import enriched
from tests.analysis.snapshots import page, write_snapshot

TUNING = ("postgresql-doc-15", "git-doc", "installation-guide-amd64")
HELD_OUT = ("python3.11-doc", "sqlite3-doc", "debian-handbook", "python-django-doc", "apache2-doc")
PAGES_EACH = 400
EDITED_WORDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3)
ALIKE = 0.8  # The share of their distinct three-word runs that true near copies have in common.
BETWEEN_TAGS = re.compile(r"(?<=>)[^<]+")
WORD = re.compile(r"\b[a-z]{2,}\b")


def manual(folder, name):
    """Its pages by path, those of one file name together, so that translations meet."""
    paths = [path for path in (folder / name).rglob("*.html") if path.is_file() and path.stat().st_size < 150_000]
    if not paths:
        sys.exit(f"Unpack {name} in {folder / name}: apt-get download {name}, then dpkg -x.")
    return sorted(paths, key=lambda path: (path.name, path))


def edited(html, share, chance):
    head, mark, body = html.partition("<body")
    words = WORD.findall(body) or ["word"]

    def swap(word):
        return chance.choice(words) if chance.random() < share else word[0]

    body = BETWEEN_TAGS.sub(lambda text: WORD.sub(swap, text[0]), body)
    return head + mark + body + chance.choice(["", f"<p>Visitor {chance.randrange(10**6)}", "<p>Kept by the library"])


def corpus(folder, names, chance):
    for name in names:
        paths = manual(folder, name)
        start = chance.randrange(max(len(paths) - PAGES_EACH, 1))
        texts = list(dict.fromkeys(path.read_text(errors="replace") for path in paths[start : start + PAGES_EACH]))
        for number, html in enumerate(texts):
            yield "real", f"a.{name}.pt/{number:04}", html
            if chance.random() < 0.5:
                host = chance.choice("abc")  # Its own site, or another.
                yield "edited", f"{host}.{name}.pt/copy/{number}", edited(html, chance.choice(EDITED_WORDS), chance)
        # A catalogue: one long page as the template, and for each item a title and a line of its own.
        template = sorted(texts, key=len)[len(texts) * 3 // 4].partition("</title>")[2]
        words = read_page(" ".join(texts[:30])).text.split()
        for number in range(100):
            title, line = (" ".join(chance.sample(words, count)) for count in (3, 12))
            yield "catalogue", f"shop.{name}.pt/{number}", f"<title>{title}</title>{template}<p>{line}"


def prepared(folder, names, seed):
    """Rows in the order of precedence, their kinds, and the true overlap of each with each earlier one."""
    rows, kinds, sets, seen = [], [], [], set()
    for kind, place, html in sorted(corpus(folder, names, random.Random(seed)), key=lambda made: made[1]):
        read = read_page(html)
        if len(shingles := shingles_of(read.text)) and html not in seen:
            seen.add(html)
            columns = {"title": read.columns.get("title"), "text_fingerprint": fingerprint(shingles)}
            rows.append(page(place, place, len(html), **columns))
            kinds.append(kind)
            sets.append(np.unique(shingles))
    sizes = np.array(list(map(len, sets)))
    _, runs = np.unique(np.concatenate(sets), return_inverse=True)
    held = sparse.csr_array((np.ones(len(runs), np.int32), runs, np.append(0, sizes.cumsum())))
    common = (held @ held.T).toarray()
    return rows, np.array(kinds), np.tril(common / (sizes[:, None] + sizes - common), -1)


def measure(rows, kinds, overlap, bits):
    with tempfile.TemporaryDirectory() as scratch:
        analysis = NearCopies(Path(scratch), Path(scratch))
        analysis.bits = bits
        with enriched(Path(scratch), [], [analysis], resources=rows) as census:
            copies = census.table("near_copies")
    places = {row["url"]: place for place, row in enumerate(rows)}
    reported = np.full(len(rows), np.nan)
    for copy in copies.itertuples():
        reported[places[copy.url]] = overlap[places[copy.url], places[copy.original]]
    # A catalogue's items overlap, but are no copies: each one reported is a mistake.
    flagged, is_item = ~np.isnan(reported), kinds == "catalogue"
    best = np.where(is_item, 0, overlap.max(axis=1))
    reported[flagged & is_item] = 0
    precision = (reported[flagged] >= ALIKE).mean()
    recall = (reported[best >= ALIKE] >= ALIKE).mean()
    print(
        f"{bits} bits: precision {precision:.1%} of {flagged.sum()}, recall {recall:.1%} of {(best >= ALIKE).sum()}, "
        f"F1 {2 * precision * recall / (precision + recall):.3f}; under half in common {(reported < 0.5).sum()}, "
        f"catalogue items {(flagged & is_item).sum()} of {is_item.sum()}"
    )
    for low, high in ((0.95, 1.01), (0.9, 0.95), (0.8, 0.9)):
        band = (best >= low) & (best < high)
        print(f"    overlap from {low}: recall {(reported[band] >= ALIKE).mean():.1%} of {band.sum()}")


def speed(count):
    """Of the pages, 70% stand alone, 20% are in small clusters, 5% crowd round one template, and 5% are identical."""
    flips = (
        "xor(1::UBIGINT << (hash(i, 1) % 63), xor(1::UBIGINT << (hash(i, 2) % 63), 1::UBIGINT << (hash(i, 3) % 63)))"
    )
    crowd = "hash(i, 4) & hash(i + 7e9::BIGINT) & hash(i + 8e9::BIGINT) & hash(i + 9e9::BIGINT)"
    with tempfile.TemporaryDirectory() as scratch:
        snapshot, made = write_snapshot(Path(scratch) / "snapshot"), Path(scratch)
        path = snapshot / "resources.parquet"
        duckdb.execute(f"""
            COPY (
                FROM '{path}' UNION ALL BY NAME
                SELECT 'site' || i % 50000 || '.pt' AS host, 'http://' || host || '/pages/' || i AS url,
                    'surface' AS stratum, 'ok' AS outcome, 'text/html' AS mime, 20000 AS size, md5(url) AS digest,
                    'A title' AS title, printf('%016x', CASE
                        WHEN i % 20 < 14 THEN hash(i) WHEN i % 20 < 18 THEN xor(hash(-1 - i // 20), {flips})
                        WHEN i % 20 = 18 THEN xor(hash('template'), {crowd}) ELSE hash('parked')
                    END) AS text_fingerprint
                FROM range({count}) AS t(i)
            ) TO '{made / "filled"}' (FORMAT parquet)
        """)
        (made / "filled").replace(path)
        began, used = time.monotonic(), time.process_time()
        finishing.write_tables(NearCopies(made, made), lambda _: [], snapshot, made)
        seconds, used = time.monotonic() - began, time.process_time() - used
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        [(planted,)] = duckdb.sql(f"""
            SELECT count(*) FROM '{made / "near_copies.parquet"}'
            WHERE split_part(url, '/', 5)::BIGINT % 20 BETWEEN 14 AND 17
        """).fetchall()
    print(f"{count:,} pages: {seconds:.0f} s, {used:.0f} s of CPU, {peak:.2f} GB")
    print(f"{planted:,} of the {count // 20 * 3:,} copies in small clusters")


if __name__ == "__main__":
    if sys.argv[1] == "speed":
        speed(int(sys.argv[2]))
    else:
        is_tuning = sys.argv[1] == "threshold"
        made = prepared(Path(sys.argv[2]), TUNING if is_tuning else HELD_OUT, int(sys.argv[3]) if sys.argv[3:] else 1)
        print(dict(Counter(made[1].tolist())))
        for bits in range(3, 11) if is_tuning else [NearCopies.bits]:
            measure(*made, bits)
