"""The summary's findings: the same questions for every census, each answered by one share.

To add one, write a function that returns a `Finding`, or None where the census cannot answer. Put it in `QUESTIONS`,
and give it a `question` and an `answer` under its name in each language's `findings.toml`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from babel.languages import get_official_languages

from netcensus.tables import Row

from .bounds import bounded_rows
from .census import Census
from .classes import Classes, summed
from .marks import Mark, mark_of, marked


@dataclass(frozen=True)
class Finding:
    """`count` of `denominator`, shown in the figure with the anchor `figure`. Its texts also get `more`."""

    figure: str
    count: int
    denominator: int
    mark: Mark | None = None
    interval: tuple[float, float] | None = None
    more: Row = field(default_factory=dict)

    @property
    def share(self) -> float:
        return self.count / self.denominator

    @property
    def values(self) -> Row:
        count, share = marked(self.count, self.mark), marked(self.share, self.mark)
        return {"count": count, "denominator": self.denominator, "share": share, **self.more}

    def summary(self) -> Row:
        """For summary.json."""
        return {
            "count": self.count,
            "denominator": self.denominator,
            "share": round(self.share, 6),
            "bound": self.mark or "exact",
            **(dict(zip(("low", "high"), self.interval, strict=True)) if self.interval else {}),
            **self.more,
            "figure": self.figure,
        }


def findings(census: Census) -> dict[str, Finding]:
    """By name, in the summary's order. A sample has none, since the metrics of its drawn domains are not weighted."""
    found = {}
    for alternatives in () if census.sample else QUESTIONS:
        for ask in alternatives:
            if finding := ask(census):
                found[ask.__name__] = finding
                break
    return found


def home_language(census: Census) -> str:
    """The first official language of the scope's country, or else English."""
    endings = sorted(domain.rpartition(".")[2] for domain in census.manifest["settings"]["CENSUS_SCOPE"].split(","))
    spoken = (code for ending in endings for code in get_official_languages(ending.strip().upper(), de_facto=True))
    return next(spoken, "en").partition("_")[0]


def share_of(figure: str, rows: list[Row], labels: str, mark: Mark | None = None, **more: object) -> Finding | None:
    """The rows with `labels`, such as `sound+faulty`, as a share of their metric's denominator."""
    return _finding(figure, rows, Classes(rows)[labels], mark, more)


def _finding(figure: str, rows: list[Row], part: Row, mark: Mark | None, more: Row) -> Finding | None:
    if not rows or not rows[0]["denominator"]:
        return None
    count, whole = int(part["count"]), int(rows[0]["denominator"])
    if rows[0].get("sampled_pages", whole) != whole:
        mark = "estimate"
    mark = mark_of(part["count"]) or mark
    has_interval = mark == "estimate" and part.get("low") is not None
    interval = (part["low"], part["high"]) if has_interval else None
    return Finding(figure, count, whole, None if mark == "lower" and count == whole else mark, interval, more)


def _surveyed(census: Census, metric: str) -> list[Row]:
    return bounded_rows(census, metric) if census.survey else []


def _crawled(census: Census, metric: str) -> list[Row]:
    return [] if census.is_survey_only else bounded_rows(census, metric)


def _standard(census: Census, name: str) -> Finding | None:
    rows = [row for row in _surveyed(census, "standard_shares") if row["label"] == name]
    return share_of("standards.kept", rows, name)


def domains_in_use(census: Census) -> Finding | None:
    rows = _surveyed(census, "domain_use")
    is_any_known = any(row["label"] != "unknown" for row in rows)
    return share_of("use.shares", rows, "active") if is_any_known else None


def valid_https(census: Census) -> Finding | None:
    return _standard(census, "https")


def https(census: Census) -> Finding | None:
    rows = _crawled(census, "https_sites")
    return share_of("web.https", rows, "sound+faulty", "lower", faulty=int(Classes(rows)["faulty"]["count"]))


def content_management(census: Census) -> Finding | None:
    rows = _surveyed(census, "cms_shares")
    return _finding("technology.cms", rows, summed(row for row in rows if row["label"]), "lower", {})


def apache_or_nginx(census: Census) -> Finding | None:
    """A server may name no software, and a proxy hides the one behind it."""
    return share_of("servers.software", _crawled(census, "server_software"), "Apache+nginx", "lower")


def language(census: Census) -> Finding | None:
    rows, code = _crawled(census, "page_language_shares"), home_language(census)
    if all(row["label"] == "unknown" for row in rows):
        return None
    return share_of("language.pages", rows, code, language=code, read=rows[0]["sampled_pages"])


def accessibility_faults(census: Census) -> Finding | None:
    """Only while the pages that loaded are most of those drawn, since the rest may be quite unlike them."""
    row = next(iter(_crawled(census, "accessibility_shares")), None)
    if row is None or row["denominator"] <= row["unknown"]:
        return None
    interval = (row["low"], row["high"]) if row["low"] != row["high"] else None
    return Finding("accessibility.shares", row["count"], row["denominator"], "estimate" if interval else None, interval)


def missing_alt_text(census: Census) -> Finding | None:
    checked = _crawled(census, "html_fault_families")
    return _finding("quality.incomplete", checked, Classes(_crawled(census, "html_faults"))["no_alt"], None, {})


def ipv6(census: Census) -> Finding | None:
    return _standard(census, "ipv6")


def ipv6_address(census: Census) -> Finding | None:
    rows = _crawled(census, "ip_versions")
    known = [row for row in rows if row["label"]]
    return share_of("web.ip", known, "both+ipv6", "lower" if len(known) < len(rows) else None)


def dmarc(census: Census) -> Finding | None:
    return share_of("standards.dmarc", _surveyed(census, "dmarc_policies"), "reject+quarantine")


def changed_in_a_year(census: Census) -> Finding | None:
    """By age at the visit, since a calendar year is nearly empty in January. An undated page may be fresh too."""
    rows = _crawled(census, "age_histogram")
    dated = [row for row in rows if row["band"] is not None]
    undated = sum(row["count"] for row in rows if row["band"] is None)
    fresh = summed(row for row in dated if row["band"] < 0)
    return _finding("change.ages", dated, fresh, "lower" if undated else None, {"undated": undated})


def broken_links(census: Census) -> Finding | None:
    return share_of("links.states", _crawled(census, "link_states"), "broken", "lower")


# One place in the summary for each line. It goes to the first function that has an answer.
QUESTIONS: Final[tuple[tuple[Callable[[Census], Finding | None], ...], ...]] = (
    (domains_in_use,),
    (valid_https, https),
    (content_management, apache_or_nginx),
    (language,),
    (accessibility_faults, missing_alt_text),
    (ipv6, ipv6_address),
    (dmarc,),
    (changed_in_a_year,),
    (broken_links,),
)
