"""Generated pages that change at known rates, watched under a simulated clock by the code that a worker runs."""

import bisect
import heapq
import random
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from netcensus.change.policies import Plan
from netcensus.change.rates import Tally
from netcensus.change.schedule import DAY, Page, Sighting, folder_of, next_wait, observe, plan_for
from netcensus.change.text import text_digest

RATES = {"/archive/": 0.03, "/guides/": 0.1, "/news/": 0.5, "/live/": 4.0}  # Changes a day.
PAGES, DAYS, BUDGET = 25, 300, 50  # Pages of each group, and requests a day for all.


@cache
def simulate(policy):
    chance = random.Random(1)
    changes = {}
    for folder, rate in RATES.items():
        for number in range(PAGES):
            moments = np.cumsum([chance.expovariate(rate) * DAY for _ in range(int(rate * DAYS * 2) + 50)])
            changes[f"http://www.example.pt{folder}{number}"] = list(moments)
    pages, site, visits = {url: Page() for url in changes}, {}, 0
    queue = [(0.0, url) for url in sorted(changes)]
    fresh = stale_area = now = 0.0
    plan_at = -1
    while (now := max(now + DAY / BUDGET, queue[0][0])) < DAYS * DAY:
        if now > plan_at:
            plan, plan_at = plan_for(policy, (page.rate for page in pages.values()), BUDGET), now + 2 * DAY
        url = heapq.heappop(queue)[1]
        page, version = pages[url], bisect.bisect(changes[url], now)
        words = str(version).translate(str.maketrans("0123456789", "ghijklmnop"))
        body = f"Edition {words} of this page. Served at {now:.0f} to visitor {visits}."
        observe(page, url, site, plan, Sighting(now, "200"), body, text_digest(body))
        due = now + next_wait(page, site, plan, chance)
        heapq.heappush(queue, (due, url))
        visits += 1
        until = min(due, DAYS * DAY)
        spoilt = min(changes[url][version], until)
        fresh, stale_area = fresh + spoilt - now, stale_area + (until - spoilt) ** 2 / 2
    span = len(pages) * DAYS * DAY
    estimate = np.mean([plan.quality(page.rate) for page in pages.values()], axis=0)
    return SimpleNamespace(
        pages=pages, visits=visits, freshness=fresh / span, age=stale_area / span / DAY, estimate=estimate
    )


@pytest.mark.parametrize("policy", ["poisson", "proportional"])
def test_group_rates_are_recovered(policy):
    groups = {folder: Tally() for folder in RATES}
    for url, page in simulate(policy).pages.items():
        groups[folder_of(url)].merge(page.tally)
        assert page.byte_changes == page.tally.intervals
    assert {folder: tally.rate() for folder, tally in groups.items()} == pytest.approx(RATES, rel=0.1)


def test_best_freshness_with_learnt_rates_beats_uniform_and_proportional():
    best, uniform, proportional = map(simulate, ("freshness", "uniform", "proportional"))
    assert best.freshness > uniform.freshness + 0.02 > proportional.freshness + 0.1
    assert best.visits <= uniform.visits * 1.02


def test_best_age_has_the_least_age():
    assert simulate("age").age < min(simulate(policy).age for policy in ("uniform", "proportional", "freshness"))


@pytest.mark.parametrize("policy", ["uniform", "freshness", "age"])
def test_the_estimated_freshness_is_near_the_true_one(policy):
    run = simulate(policy)
    assert run.estimate[0] == pytest.approx(run.freshness, abs=0.03)
    assert run.visits == pytest.approx(BUDGET * DAYS * 0.9, rel=0.05)


def test_a_host_too_large_for_its_delay_is_gone_round_more_slowly():
    assert next_wait(Page(), {}, Plan("uniform", 24, 0), random.Random(), round_time=9000) == pytest.approx(10_000)
