"""The manual's examples, taken from its text, run on a small generated web."""

import json
import os
import tomllib

import pytest

from netcensus.analysis import open_census
from netcensus.demo import generate, serve, truth
from netcensus.demo.sources import sources
from tests.support.browser import chromium_path
from tests.support.commands import run
from tests.support.manual import GUIDE, ROOT, blocks, commands
from tests.support.web import html


@pytest.mark.slow
def test_the_guide_takes_a_census_from_nothing_to_next_years_comparison(tmp_path, monkeypatch):
    web = generate(sites=8, pages=6)
    (tmp_path / "pt.zone").write_text(sources(web).zone_file())
    (tmp_path / "names.txt").write_text("\n".join(web.sites))  # The guide sweeps no addresses to find them.
    complainant = next(iter(web.sites.values())).domain
    (first, *others) = commands(GUIDE, inline=False)

    with serve(web, log=False) as served:
        (authority := tmp_path / "authority.pem").write_text(served.authority)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        # `init` saves these for all the later commands, and they keep every request on loopback.
        loopback = [f"--set={name}={value}" for name, value in served.settings.items() if name != "CENSUS_CONTACT"]
        assert first[0] == "init"
        run("netcensus", *first, *loopback, f"--set=CENSUS_CHROMIUM={chromium_path()}", cwd=tmp_path)
        saved = tomllib.loads((tmp_path / "census-data/netcensus.toml").read_text())
        assert saved["CENSUS_NAMESERVERS"] == served.settings["CENSUS_NAMESERVERS"]
        for words in others:
            run("netcensus", *(complainant if word == "example.pt" else word for word in words), cwd=tmp_path)

    public = tmp_path / "public"
    summary = json.loads((public / "2027/summary.json").read_text())
    assert summary["totals"]["resources"] == truth(web)["totals"]["resources"]
    assert summary["domain_use"]["active"] > 0
    assert sum(sample["loaded"] for sample in summary["rendered"]["sample"].values()) > 0
    assert json.loads((public / "changes/changes.json").read_text())["resources"]["unchanged"] > 0
    assert complainant not in (public / "2027/index.html").read_text()
    assert "Example University" in (tmp_path / "robot.html").read_text()
    with open_census(tmp_path / "census-data", "2027") as census:
        assert len(census.table("page_languages")) > 0
        (query,) = blocks(ROOT / "docs/methods/counting.md", "sql")
        assert len(census.sql(query.replace("www.example.pt", next(iter(web.sites))))) > 0


@pytest.mark.slow
def test_the_example_of_a_policy_skips_its_urls(tmp_path, monkeypatch, web, census):
    (tmp_path / "mine.py").write_text(blocks(ROOT / "docs/architecture.md", "python")[0])
    (command,) = (words for words in commands(ROOT / "docs/architecture.md", inline=False) if "POLICIES" in words[-1])
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    web.site("a.pt", {"/": html("Home", ["/a.iso", "/b"]), "/b": html("B")})
    census.crawl(["http://a.pt/"], *command[1:])
    assert {url: row["reason"] for url, row in census.rows().items() if row["outcome"] != "ok"} == {
        "http://a.pt/a.iso": "disk_image"
    }
