"""How well and how fast the search finds a known page of real manuals.

    python -m benchmarks.enrich_words quality FOLDER…    # Each folder of HTML files is a site.
    python -m benchmarks.enrich_words speed FOLDER… --pages 100000

A query of `title` is two words of a page's title, one of `text` is three words of its text, and one of `link` is the
text that the authors gave to a link to it. The first two draw pages evenly. The last favours the well linked, as
visitors do. For speed, pages are generated from the manuals' lines.

The published figures are of sqlite3-doc and the Portuguese installation guide. The weights were chosen on others.
"""

import argparse
import random
import resource
import statistics
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urldefrag, urljoin

from netcensus.analysis.search.building import build
from netcensus.analysis.search.folding import folded_words, tidy
from netcensus.analysis.search.index import Index
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.support import enriched_snapshot

QUERIES = 300


def read(folders):
    return [
        page_of(path.read_bytes(), f"http://manual{number}.pt/{path.relative_to(folder)}")
        for number, folder in enumerate(folders)
        for path in sorted(folder.rglob("*.html"))
    ]


def anchors(pages):
    """The text of each link between two of the pages, once for each pair."""
    urls = {page.url for page in pages}
    found = {}
    for page in pages:
        for node in page.tree.css("a[href]"):
            href = node.attributes["href"] or ""
            if ":" not in href and (target := urldefrag(urljoin(page.url, href)).url) in urls and target != page.url:
                found.setdefault((page.url, target), node.text())
    return found


def known_items(pages, links, rng):
    def drawn(part, count):
        chosen = rng.sample(pages, min(QUERIES, len(pages)))
        pools = ((sorted({w for w in folded_words(part(p)) if w.isalpha() and len(w) > 3}), p.url) for p in chosen)
        return [(" ".join(rng.sample(pool, min(count, len(pool)))), url) for pool, url in pools if pool]

    # A text that leads to several pages, such as "Next", names none.
    targets = Counter(text for text, _ in {(text, target) for (_, target), text in links.items()})
    named = [(text, url) for (_, url), text in links.items() if targets[text] == 1 and 0 < len(folded_words(text)) < 9]
    return {
        "title": drawn(lambda page: page.title, 2),
        "text": drawn(lambda page: page.text, 3),
        "link": rng.sample(named, min(QUERIES, len(named))),
    }


def quality(pages, folder, rng):
    links = anchors(pages)
    rows = [{"source": source, "target": target, "kind": "navigation"} for source, target in links]
    path = Index.beside(enriched_snapshot(folder, pages, ["words"], links=rows)).path
    rankings = {
        "text alone": Index(path, title_weight=1, link_weight=0, snippets=False),
        "with titles": Index(path, link_weight=0, snippets=False),
        "with titles and links": Index(path, snippets=False),
    }
    print(f"{len(pages):,} pages, {len(links):,} links")
    for kind, items in known_items(pages, links, rng).items():
        for name, index in rankings.items():
            listed = (([hit.url for hit in index.search(words).hits], url) for words, url in items)
            ranks = [urls.index(url) + 1 for urls, url in listed if url in urls]
            reciprocal = sum(1 / rank for rank in ranks) / len(items)
            print(
                f"{kind:6}{name:23}{len(items)} queries  MRR@10 {reciprocal:.3f}  top ten {len(ranks) / len(items):.1%}"
            )


def speed(pages, folder, rng, count):
    lines = [line for page in pages for line in tidy(page.prose).split("\n") if len(line) > 40]
    same = {"language": "en", "links_in": 0, "links": 0, "copies": 0, "is_copy": False, "quotable": True}

    def generated():
        for n in range(count):
            host, rank = f"site{n % 1000}.pt", n * 7919 % count
            texts = {"title": rng.choice(lines)[:50], "text": "\n".join(rng.choices(lines, k=15))}
            yield same | texts | {"id": rank, "original": rank, "host": host, "url": f"http://{host}/{n}"}

    index, began, before = Index.of(folder), time.process_time(), _peak()
    build(index.path, generated())
    rate, size = count / (time.process_time() - began), index.path.stat().st_size
    print(f"{count:,} pages at {rate:,.0f} a CPU second, {size / 1e6:,.0f} MB, {_peak() - before:.0f} MB more memory")
    searches = {
        "two words": [(" ".join(rng.choices(folded_words(rng.choice(lines)) or ["a"], k=2)), None) for _ in range(50)],
        "the": [("the", None)] * 5,
        '"of the"': [('"of the"', None)] * 5,
        "the, on one site": [("the", "site7.pt")] * 5,
    }
    for name, asked in searches.items():
        seconds = []
        for words, site in asked:
            began = time.process_time()
            index.search(words, site=site)
            seconds.append(time.process_time() - began)
        print(f"{name:18}median {statistics.median(seconds) * 1000:.0f} ms of CPU, most {max(seconds) * 1000:.0f} ms")


def _peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["quality", "speed"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        given = read(options.folders), Path(scratch), random.Random(options.seed)
        quality(*given) if options.measure == "quality" else speed(*given, options.pages)
