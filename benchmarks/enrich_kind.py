"""Precision and recall of the kinds, and accuracy of the classifiers: python -m benchmarks.enrich_kind FOLDER

FOLDER holds `pip download --no-deps formasaurus==0.10.0` (the wheel, as it comes), and a folder for each of Debian's
debian-handbook, postgresql-doc-15, python3.11-doc and sqlite3-doc, unpacked with `dpkg -x PACKAGE.deb PACKAGE`.
With --tuning it shows the mistakes on the half of the real pages that rules may be tuned on.

The real pages were model-labelled from address, title and description before the rules were written, and unclear ones
were left out. The model that wrote the rules had seen those lines. It also wrote the generated pages. The rules for
whole sites, and the kinds `wiki`, `listing` and `code`, are not measured here.
"""

import csv
import json
import random
import re
import sys
import zipfile
from collections import Counter
from pathlib import Path

from netcensus.analysis.enrich.kind_rules import judge
from netcensus.analysis.enrich.topic_model import Example, terms_of
from netcensus.analysis.enrich.topic_training import train
from netcensus.model.urls import normalize
from tests.analysis.enrich.pages import page_of

DATA = Path(__file__).parent / "data"
MANUALS = {
    "debian-handbook": "usr/share/doc/debian-handbook/html/pt-BR",
    "postgresql-doc-15": "usr/share/doc/postgresql-doc-15/html",
    "python3.11-doc": "usr/share/doc/python3.11/html",
    "sqlite3-doc": "usr/share/doc/sqlite3",
}


def real_pages(folder, parts):
    with zipfile.ZipFile(next(folder.glob("formasaurus-0.10.0-*.whl"))) as wheel:
        index = json.loads(wheel.read("formasaurus/data/index.json"))
        for row in csv.DictReader((DATA / "kind_labels.csv").read_text().splitlines()):
            if row["part"] in parts:
                url = normalize(index[row["file"]]["url"])
                yield row["kind"], page_of(wheel.read(f"formasaurus/data/{row['file']}"), url)


def hard_pages():
    for line in (DATA / "kind_hard.tsv").read_text("utf-8").splitlines()[1:]:
        kind, url, title, body = line.split("\t")
        yield kind, page_of(f"<title>{title}</title>{body}", url)


def manual_pages(folder):
    """Under addresses that say nothing, so that only the page counts."""
    for package, place in MANUALS.items():
        paths = sorted((folder / package / place).rglob("*.html"))
        for number, path in enumerate(random.Random(1).sample(paths, 50)):
            yield "documentation", page_of(path.read_bytes(), f"http://{package}.pt/{number}.html")


def score_rules(title, labelled, mistakes=False):
    judged = [(kind, judge(page), page) for kind, page in labelled]
    pairs = Counter((kind, verdict.kind) for kind, verdict, _ in judged)
    print(f"\n{title}: {sum(pairs[kind, kind] for kind, given in pairs if kind == given)} of {len(judged)} right")
    for kind in sorted({kind for pair in pairs for kind in pair}):
        given, true = (sum(count for pair, count in pairs.items() if pair[side] == kind) for side in (1, 0))
        print(f"  {kind:14} precision {pairs[kind, kind]}/{given}  recall {pairs[kind, kind]}/{true}")
    for kind, verdict, page in judged:
        if mistakes and kind != verdict.kind:
            print(f"{kind} {page.url[:70]} {verdict.rules}")


def score_model(title, labelled):
    """Beside the figure that `train` prints, the accuracy of the saved form on the pages that it was not given."""
    examples = [Example(page.url, label, terms_of(page)) for label, page in labelled]
    random.Random(1).shuffle(examples)
    for size in sorted({min(100, len(examples)), min(300, len(examples))}):
        model = train(examples[:size], "benchmark")
        line = f"{title}, {len(model.labels)} labels: {model.validation}"
        if unseen := [(example.label, model.chances(example.terms)) for example in examples[size:]]:
            right = sum(odds is not None and model.labels[odds.argmax()].label == label for label, odds in unseen)
            line += f"; {right / len(unseen):.1%} of {len(unseen)} other pages"
        print(line)


def postgresql_parts(folder):
    """Each page is labelled with the part of the manual that it is under: one site and one template for all."""
    pages = {path.name: path.read_text() for path in (folder / "postgresql-doc-15").rglob("*.html")}
    above = {name: up[1] for name, html in pages.items() if (up := re.search(r'accesskey="u" href="([^"#]+)', html))}
    for name in sorted(above):
        part = name
        while above.get(part, "index.html") != "index.html":
            part = above[part]
        if part.removesuffix(".html") in ("sql", "admin", "client-interfaces", "server-programming", "internals"):
            # The bars above and below name the chapter, which would give the answer away.
            html = re.sub(r'<div class="nav(header|footer)">.*?</div>', "", pages[name], flags=re.DOTALL)
            yield part, page_of(html, f"http://postgresql.pt/{name}")


def main():
    folder = Path(sys.argv[1])
    if "--tuning" in sys.argv:
        score_rules("Real pages, tuning half", real_pages(folder, {"tuning"}), mistakes=True)
        return
    score_rules("Real pages, test half", real_pages(folder, {"test"}))
    score_rules("Generated hard pages in Portuguese", hard_pages())
    score_rules("Debian manuals", manual_pages(folder))
    score_model("Parts of the PostgreSQL manual", postgresql_parts(folder))
    score_model("Kinds of the real pages", real_pages(folder, {"tuning", "test"}))


if __name__ == "__main__":
    main()
