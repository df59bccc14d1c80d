from collections import Counter

import pytest

from tests.support.web import NOT_FOUND, html, reply

BAD_GATEWAY = reply("No back end", 502)


def site(web, paths, answer):
    pages = {"/robots.txt": NOT_FOUND, "/": html("Home", paths)}
    web.site("a.pt", lambda hit: pages.get(hit.target) or answer(hit.target))


@pytest.mark.parametrize("failure", [BAD_GATEWAY, reply("Not HTTP")[9:]], ids=["502", "no response"])
def test_a_host_that_fails_every_url_is_given_up(census, web, failure):
    site(web, [f"/{number}" for number in range(2000)], lambda _: failure)
    census.crawl(["http://a.pt/"])
    rows = Counter((row["outcome"], row["reason"]) for row in census.rows().values())
    assert rows.total() == 2001
    assert rows["limit", "unresponsive"] > 1900
    assert len(web.hits) < 400


def test_a_site_with_a_run_of_broken_urls_stays_whole(census, web):
    broken, sound = [f"/a{number:03}" for number in range(200)], [f"/b{number}" for number in range(20)]
    site(web, broken + sound, lambda target: BAD_GATEWAY if target in broken else html(target))
    census.crawl(["http://a.pt/"])
    assert Counter(census.outcomes().values()) == {"ok": 21, "http_error": 200}
