"""Precision and recall of foreign mirrors, on generated sites made of real manuals' pages.

python -m benchmarks.enrich_mirrors MANUALS [SEED]   # a folder of Debian packages, each unpacked under its name

A mirror has each sign only by chance, so some have none. Other sites carry misleading signs, and some of those
cannot be told from a mirror by their pages. A mirror is found only if its folder is exactly right.

The published figures are of seed 3. The rules were fixed on others.
"""

import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.enrich_copies import manual
from netcensus.model.urls import host_of
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.support import enriched
from tests.analysis.snapshots import page

ORIGINALS = {
    "postgresql-doc-15": "https://www.postgresql.org/docs/15/",
    "python3.11-doc": "https://docs.python.org/3/",
    "sqlite3-doc": "https://www.sqlite.org/",
    "python-django-doc": "https://docs.djangoproject.com/en/3.2/",
    "git-doc": "https://git-scm.com/docs/",
}
TRANSLATED = "https://debian-handbook.info/browse/pt-BR/stable/"
MIRRORS, OTHERS = 100, 130
OWN_CANONICAL = re.compile(r'<link rel="canonical"[^>]*>')


class Web:
    def __init__(self, folder, seed):
        self.chance, self.pages, self.mirrors, self.kinds = random.Random(seed), [], {}, {}
        self.texts = {root: self.read(manual(folder, name)) for name, root in ORIGINALS.items()}
        self.texts[TRANSLATED] = self.read(path for path in manual(folder, "debian-handbook") if "pt-BR" in path.parts)
        self.portuguese = self.read(path for path in manual(folder, "installation-guide-amd64") if "pt" in path.parts)

    def read(self, paths):
        small = [path for path in paths if path.stat().st_size < 25_000 and path.name != "index.html"]
        return [OWN_CANONICAL.sub("", path.read_text(errors="replace")) for path in small[:200]]

    def add(self, place, texts, count, *signs):
        """Each sign is a function of a page's file, which gives HTML to add, or else headers."""
        for number in range(count):
            file = f"{self.chance.choice(['', 'guide/', 'ref/'])}p{number}.html" if number else ""
            added = [sign(file) for sign in signs]
            html = "".join(part for part in added if isinstance(part, str))
            headers = next((part for part in added if isinstance(part, dict)), None)
            self.pages.append((f"{place}{file}", f"{self.chance.choice(texts)}{html}<!-- {place}{file} -->", headers))

    def canonical(self, root):
        if self.chance.random() < 0.3:
            return lambda file: {"link": f'<{root}{file}>; rel="canonical"'}
        return lambda file: f'<link rel="canonical" href="{root}{file}">' if self.chance.random() < 0.95 else ""

    def mirror(self, number):
        chance, host = self.chance, f"uni{number}.pt"
        root = chance.choice(list(self.texts))
        layouts = ["/", "/docs/manual/", "/~rui/ref/", "/mirrors/manual/", f"/{host_of(root)}/", "mirror./manual/"]
        label, _, folder = chance.choice(layouts).partition("/")
        host, folder = label + host, "/" + folder
        signs = {
            "canonical": (0.5, self.canonical(root)),
            "mark": (0.25, lambda file: mark(root + file)),
            "statement": (0.15, lambda file: "" if file else f"<p>This is a local mirror of {root}"),
        }
        shown = {name: sign for name, (odds, sign) in signs.items() if chance.random() < odds}
        if folder != "/":
            self.add(f"{host}/", self.portuguese, chance.randint(1, 20))
        self.add(host + folder, self.texts[root], chance.choice([10, 30, 100]), *shown.values())
        self.mirrors[host, folder] = root
        has_name = "mirror" in host + folder or "." in folder
        self.kinds[host] = "with a sign" if shown else "with a name alone" if has_name else "with no sign"

    def other(self, number):
        name, english = f"firma{number}", self.texts[self.chance.choice(list(ORIGINALS.values()))]
        address, group = (lambda _: "<p>Rua Nova 1, Porto, Portugal"), self.canonical("https://www.holding.com/")
        kinds = {
            "in English": ("", english),
            "owner's .com, in Portuguese": ("", self.portuguese, self.canonical(f"https://{name}.com/")),
            "owner's .com, in English": ("", english, self.canonical(f"https://www.{name}-group.com/en/")),
            "owner's other name, in Portuguese": ("", self.portuguese, group),
            "owner's other name, in English": ("", english, group),
            "site builder": ("", english, self.canonical("https://rui.wixsite.com/site/")),
            "theme's leftover": ("", english, lambda _: '<link rel="canonical" href="https://themes.com/demo/">'),
            "copied theme": ("", self.portuguese, lambda file: mark(f"https://themes.com/demo/{file}")),
            "national original": ("", english, self.canonical("https://www.up.pt/")),
            "reprints": ("", english, lambda file: reprint(file) if self.chance.random() < 0.2 else ""),
            "sells mirrors, in English": ("mirrors/", english),
            "sells mirrors, in Portuguese": ("espelhos/", self.portuguese, self.canonical("https://x.es/espelhos/")),
            "names a mirror": ("", english, lambda _: "<p>We also keep a mirror of gnu.org."),
        }
        kind = list(kinds)[number % len(kinds)]
        folder, texts, *signs = kinds[kind]
        signs += [address] if self.chance.random() < 0.5 else []
        self.add(f"{name}.pt/{folder}", texts, self.chance.choice([10, 30, 100]), *signs)
        self.kinds[f"{name}.pt"] = kind


def mark(url):
    return f"<!-- Mirrored from {url.partition('//')[2]} by HTTrack Website Copier/3.x -->"


def reprint(file):
    return f'<link rel="canonical" href="https://news.com/{file}">'


def measure(web, share):
    resources = [page(place, place, len(html)) for place, html, _ in web.pages]
    archived = [made for made in web.pages if made[0].partition("/")[2] == "" or web.chance.random() < share]
    pages = (page_of(html, f"http://{place}", headers) for place, html, headers in archived)
    with (
        tempfile.TemporaryDirectory() as scratch,
        enriched(Path(scratch), pages, ["foreign_mirrors"], resources=resources) as census,
    ):
        rows = census.table("mirror_profiles").to_dict("records")
    found = {(row["host"], row["folder"]): row["original"] for row in rows}
    right = found.keys() & web.mirrors.keys()
    named = sum(host_of(web.mirrors[key]).endswith(host_of(found[key] or "http://unknown/")) for key in right)
    print(f"Archive {share:.0%}: {len(right)} right of {len(found)} reported and {len(web.mirrors)} mirrors")
    print(f"    the original's site is right for {named}")
    hits, totals = Counter(web.kinds[host] for host, _ in right), Counter(web.kinds[host] for host, _ in web.mirrors)
    print("    found:", {kind: f"{hits[kind]} of {total}" for kind, total in totals.items()})
    print("    mistaken:", dict(Counter(web.kinds[host] for host, _ in found.keys() - right)))


if __name__ == "__main__":
    web = Web(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
    for number in range(MIRRORS):
        web.mirror(number)
    for number in range(OTHERS):
        web.other(number)
    print(f"{len(web.pages):,} pages")
    for share in (1, 0.05):
        measure(web, share)
