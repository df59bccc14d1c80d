"""Ages, groups, mass edits and dead pages, on generated pages that change at known rates under a simulated clock."""

from collections import Counter
from datetime import UTC, datetime

import numpy as np
import pytest
from parsel import Selector

from netcensus.analysis.census import Census
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.demo.expected import date_of, unique, visits
from tests.analysis.snapshots import page, write_snapshot
from tests.support.sites import prepare

DAY = 86_400
START = 20_000  # The day on which the visits begin, counted from 1970.
GROUPS = {"two.pt": (1, 100), "three.pt": (0.04, 3, 250), "near.pt": (5, 200)}


def generated_sites():
    """By host, each page's last change and visit, in days."""
    random = np.random.default_rng(8)

    def changing(count, interval, periodic=False):
        """Run each page's changes from long before the census up to its visit."""
        visited = START + random.uniform(0, 3, count)
        gaps = np.full((count, 90), interval) if periodic else random.exponential(interval, (count, 90))
        changes = (visited - interval * random.uniform(20, 30, count))[:, None] + gaps.cumsum(axis=1)
        return list(zip(np.where(changes < visited[:, None], changes, 0).max(axis=1), visited, strict=True))

    def left(count, earliest, latest):
        return [(START - age, START + 0.5) for age in random.uniform(latest, earliest, count)]

    return {
        "poisson.pt": changing(5000, 20),
        "periodic.pt": changing(5000, 20, periodic=True),
        **{host: [each for days in rates for each in changing(2500, days)] for host, rates in GROUPS.items()},
        "edited.pt": changing(2000, 10) + left(300, 39.8, 39.2) + left(50, 1999.6, 1999.5),
        "deployed.pt": left(200, -0.2, -0.201),
        "abandoned.pt": changing(2000, 7) + left(400, 4000, 1500) + [(None, START)] * 600,
        "strays.pt": changing(2000, 2) + left(3, 4000, 3000),
        "slow.pt": changing(2000, 400),
        "ahead.pt": [(START + 0.5, START)],
        **{
            f"small{number}.pt": changing(random.integers(1, 120), 10 ** random.uniform(-1, 2.5), number % 2)
            for number in range(300)
        },
    }


@pytest.fixture(scope="module")
def sites():
    return generated_sites()


@pytest.fixture(scope="module")
def snapshot(sites, tmp_path_factory):
    def moment(days):
        return days and datetime.fromtimestamp(int(days * DAY), UTC)

    resources = [
        page(f"{host}/{number}", f"{host}/{number}", last_modified=moment(changed), settled_at=moment(visited))
        for host, pages in sites.items()
        for number, (changed, visited) in enumerate(pages)
    ]
    hosts = [{"host": host, "domain": host} for host in sites]
    return write_snapshot(tmp_path_factory.mktemp("change") / "snapshot", resources, hosts)


@pytest.fixture(scope="module")
def census(snapshot):
    with Census(snapshot) as opened:
        yield opened


def groups(census, host):
    return [row for row in census.rows("largest_age_groups") if row["label"] == host]


def counts(census, metric):
    return {row["label"]: row["count"] for row in census.rows(metric)}


def test_mean_age_is_the_interval_for_poisson_changes_and_half_of_it_for_periodic_ones(census):
    [poisson], [periodic] = groups(census, "poisson.pt"), groups(census, "periodic.pt")
    assert (poisson["mean_age_days"], poisson["poisson_days"]) == pytest.approx((20, 20), rel=0.05)
    assert (periodic["mean_age_days"], periodic["periodic_days"]) == pytest.approx((10, 20), rel=0.05)


@pytest.mark.parametrize(
    ("host", "intervals"),
    [*GROUPS.items(), ("edited.pt", [10]), ("strays.pt", [2]), ("slow.pt", [400]), ("abandoned.pt", [7, None])],
)
def test_rates_of_groups_are_recovered(census, host, intervals):
    expected = [days and pytest.approx(days, rel=0.1) for days in intervals]
    assert [row["poisson_days"] for row in groups(census, host)] == expected


def test_mass_edits_are_found_and_busy_days_are_not(census, sites):
    def edit(host, day):
        date = datetime.fromtimestamp(day * DAY, UTC).date().isoformat()
        return host, date, sum(int(changed) == day for changed, _ in sites[host])

    assert [(row["label"], row["date"], row["count"]) for row in census.rows("mass_edits")] == [
        edit("edited.pt", START - 40),
        edit("deployed.pt", START),
        edit("edited.pt", START - 2000),
    ]
    assert groups(census, "deployed.pt") == []


def test_dead_pages_are_found_and_slow_ones_are_not(census):
    large = {host: count for host, count in counts(census, "dead_pages_by_site").items() if "small" not in host}
    assert large == {"abandoned.pt": 400, "edited.pt": 50, "strays.pt": 3}
    dead = census.table("dead_page_profiles")
    assert Counter(dead["host"]) == counts(census, "dead_pages_by_site")
    assert set(dead["url"][dead["host"] == "strays.pt"]) == {f"http://strays.pt/{2000 + each}" for each in range(3)}


def test_noise_splits_no_small_site(census, sites):
    whole = sum(len(pages) >= 10 for pages in sites.values()) - 5  # Four are split, and one is all a mass edit.
    assert counts(census, "age_groups_per_site") == {"0": len(sites) - whole - 4, "1": whole, "2": 3, "3": 1}


def test_the_histogram_and_the_undated(census, sites):
    ages = [
        int(visited * DAY) - int((changed or visited) * DAY) for pages in sites.values() for changed, visited in pages
    ]
    bands = Counter(int(np.floor(np.log2(age / DAY / 365.25))) if age > 0 else None for age in ages)
    assert {row["band"]: row["count"] for row in census.rows("age_histogram")} == bands
    traits = {row["label"]: row for row in census.rows("age_traits")}
    assert traits["undated"]["count"] == bands[None]
    assert traits["undated"]["site_mean_share"] == pytest.approx((600 / 3000 + 1) / len(sites), rel=1e-3)
    assert traits["rated"]["count"] == sum(counts(census, "change_intervals").values())


def test_the_undated_pages_of_the_demo(demo_census):
    distinct = unique(visit.resource for visit in visits(demo_census.web).values() if visit.resource)
    pages = [each for each in distinct if each.page]
    with Census(demo_census.snapshot) as census:
        undated = census.rows("age_histogram")[-1]
    assert (undated["count"], undated["denominator"]) == (sum(not date_of(each) for each in pages), len(pages))


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "pt"])
def test_the_chapter_states_its_assumption(census, lang):
    chapter = Selector(Pages(census, Language(lang)).render("chapters/45-change.html"))
    assert len(chapter.css("figure")) == 7
    edit = census.rows("mass_edits")[0]
    edits = chapter.css("[id='change.edits']")
    assert Language(lang).date(edit["moment"]) in edits.css(".sentence").get()
    assert edits.css("tbody td:last-child::text").get().endswith(Language(lang).number(edit["denominator"]))
    for figure in ("intervals", "groups"):
        assert "Poisson" in chapter.css(f"[id='change.{figure}'] figcaption").get()


@pytest.mark.slow
def test_the_page_of_a_site(snapshot):
    client = create_app(SiteDatabase(prepare(snapshot)), names={"localhost"}).test_client()

    def text(path, part):
        return " ".join(Selector(client.get(path).text).css(f"#change-{part} ::text").getall())

    assert "2 modes" in text("/en/site/abandoned.pt", "ages")
    assert "600 pages are undated (20.0%)" in text("/en/site/abandoned.pt", "ages")
    assert "Of 2,400 dated pages, at least 400 are unlikely" in text("/en/site/abandoned.pt", "dead")
    assert "not known" in text("/en/site/abandoned.pt", "groups")
    assert "Poisson" in text("/pt/site/two.pt", "groups")
    assert "2 edições em massa" in text("/pt/site/edited.pt", "edits")
    assert "1 page is undated (100%)" in text("/en/site/ahead.pt", "ages")
