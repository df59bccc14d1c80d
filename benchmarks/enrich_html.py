"""Precision and recall of the HTML checks: python -m benchmarks.enrich_html VNU_JAR FOLDER...

Each FOLDER holds real pages, such as an unpacked Debian manual. VNU_JAR is the Nu Html Checker (npm's `vnu-jar`),
which needs Java. First its verdicts on the pages as they are count as the truth. Then faults are put into pages that
it passes.

The published figures are of `--pages 60 --seed 2`, on debian-handbook, installation-guide-amd64, postgresql-doc-15,
python3.11-doc and sqlite3-doc. Tools wrote those pages, so they vary less than the web's. Any other kind that is found
on a damaged page counts against that kind's precision, even where the fault did cause it.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.enrich_html_faults import FAULTS, LEGAL, Served
from netcensus.analysis.enrich import Page
from netcensus.analysis.enrich.analyses.html import FAMILIES, FAMILY_OF, faults_of
from netcensus.content.encoding import detect_charset
from netcensus.content.mime import media_type
from netcensus.storage.archive.reader import ArchivedPage

# The checker's messages for the faults that both look for. It also knows which elements and attributes may go where.
NU_MESSAGES = {
    "markup": r"Stray |End tag |Unclosed element|No “\w+” element in scope|Start tag |End of file|Self-closing syntax"
    r"|Duplicate (attribute|ID)|Non-space char|Misplaced non-space|Bad character|Bogus comment"
    r"|Saw “<(?!\?)|No space between"
    r"|Quote “|“.” (in|at the start of) an (unquoted|attribute)|.*haracter reference|Forbidden code point|Garbage after"
    r"|Heading cannot be|.* start tag (in table|seen)|Saw an? |A slash was|Attribute value missing|Bogus doctype"
    r"|Unclosed elements|.* element between “head”|Table cell was implicitly|“&” did not start",
    "duplicate_id": r"Duplicate ID",
    "no_title": r"Element “head” is missing a required instance of child element “title”|Element “title” must not be",
    "no_alt": r"An “img” element must have an “alt”|Element “(area|input)” is missing required attribute “alt”",
    "no_lang": r"Consider adding a “lang” attribute|This document appears to be written in .* Consider adding",
    "obsolete_element": r"The “\w+” element is obsolete",
}


def kinds_found(served: Served) -> set[str]:
    charset = detect_charset(served.body, media_type([served.content_type])[1])
    archived = ArchivedPage(
        "http://a.pt/", 200, {"content-type": [served.content_type]}, served.body, charset, 1, False
    )
    return set(faults_of(Page(archived))[0])


def second_opinion(jar: Path, bodies: list[bytes]) -> list[set[str]]:
    """For each page the checker's findings, with `any` for an error of whatever sort."""
    verdicts: list[set[str]] = [set() for _ in bodies]
    with TemporaryDirectory() as folder:
        for number, body in enumerate(bodies):
            (Path(folder) / f"{number}.html").write_bytes(body)
        command = ["java", "-jar", str(jar), "--format", "json", "--stdout", "--exit-zero-always", folder]
        messages = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["messages"]
    for message in messages:
        found = verdicts[int(Path(message["url"]).stem)]
        found.update(name for name, start in NU_MESSAGES.items() if re.match(start, message["message"]))
        if message["type"] == "error":
            found.add("any")
    return verdicts


def modernised(html: str) -> str:
    """With today's doctype, a language and no declared encoding, for the faults to start from."""
    html = re.sub(r"(?is)\A.*?<html[^>]*>", '<!DOCTYPE html><html lang="en">', html)
    return re.sub(r"(?i)<meta[^>]*charset[^>]*>", "", html)


def show(title: str, tallies: dict[str, Counter[tuple[bool, bool]]]) -> None:
    print(f"\n{title}\n{'check':22}{'true':>6}{'found':>7}{'precision':>11}{'recall':>8}")
    for name, tally in tallies.items():
        right = tally[True, True]
        true, found = right + tally[True, False], right + tally[False, True]
        precision, recall = (f"{right / whole:.3f}" if whole else "-" for whole in (found, true))
        print(f"{name:22}{true:6}{found:7}{precision:>11}{recall:>8}")


def compare(bodies: list[bytes], verdicts: list[set[str]]) -> None:
    tallies: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for body, truth in zip(bodies, verdicts, strict=True):
        found = kinds_found(Served(body, "text/html"))
        found |= {FAMILY_OF[kind] for kind in found}
        for name in NU_MESSAGES:
            tallies[name][name in truth, name in found] += 1
        tallies["any error of Nu's"]["any" in truth, "markup" in found] += 1
    show(f"{len(bodies)} real pages, against the Nu checker", tallies)


def inject(pages: list[str], chance: random.Random) -> None:
    tallies: dict[str, Counter[tuple[bool, bool]]] = {name: Counter() for name in [*FAULTS, "any markup error"]}
    alarms = 0
    for html in pages:
        changes = [(kind, chance.choice(forms)) for kind, forms in FAULTS.items()]
        for put, change in [*changes, *(("", change) for change in chance.sample(LEGAL, 5))]:
            found = kinds_found(change(html))
            for kind in FAULTS:
                tallies[kind][kind == put, kind in found] += 1
            tallies["any markup error"][put in FAMILIES["markup"], not found.isdisjoint(FAMILIES["markup"])] += 1
            alarms += not put and not found <= set(FAMILIES["obsolete"])
    show(f"{len(pages)} real pages, each with one fault of each kind in turn", tallies)
    print(f"False alarms on legal changes: {alarms} of {5 * len(pages)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jar", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=80, help="from each folder")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    bodies = []
    for folder in options.folders:
        paths = sorted(path for path in folder.rglob("*.html") if path.is_file() and path.stat().st_size < 150_000)
        bodies += [path.read_bytes() for path in chance.sample(paths, min(options.pages, len(paths)))]
    texts = [modernised(body.decode(errors="ignore")) for body in bodies if b"</body>" in body]
    verdicts = second_opinion(options.jar, [*bodies, *(text.encode("utf-8-sig") for text in texts)])
    compare(bodies, verdicts[: len(bodies)])
    passed = zip(texts, verdicts[len(bodies) :], strict=True)
    clean = [text for text, found in passed if found <= {"any", "obsolete_element"}]
    inject(chance.sample(clean, min(len(clean), 2 * options.pages)), chance)


if __name__ == "__main__":
    main()
