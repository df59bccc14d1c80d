"""The steps and the estimator, on graphs in memory."""

import random

import pytest

from benchmarks.walk import Trial, measure
from benchmarks.walk_web import Web, generate
from netcensus.walk import is_rough
from netcensus.walk.estimate import traits_of
from netcensus.walk.steps import MOST_STEPS, Walk, moves_from, starts_of

PAGE = {"outcome": "ok", "mime": "text/html"}


@pytest.fixture(scope="module")
def trial():
    return Trial(generate(500, sites=200), cap=60)


def test_links_share_the_steps_and_a_redirect_takes_them_all():
    links = [("a", "navigation"), ("b", "navigation"), ("a", "navigation"), ("b", "embed"), ("c", "embed")]
    assert moves_from(links) == pytest.approx({"a": 0.36, "b": 0.45, "c": 0.09})
    assert moves_from([("c", "embed")]) == {"c": 0.9}
    assert moves_from([("d", "redirect")]) == {"d": 1}
    assert moves_from([]) == {}


def test_seeds_take_turns_whatever_their_order():
    starts = starts_of("abcde", 12, 1)
    assert starts == starts_of("edcba", 12, 1) != starts_of("abcde", 12, 2)
    assert sorted(map(starts.count, "abcde")) == [2, 2, 2, 3, 3]


def test_the_order_of_answers_changes_no_step(trial):
    walk, chance = Walk(starts_of(trial.web.seeds, 300, 7), 7), random.Random(1)
    while walk.waiting:
        url = chance.choice(list(walk.waiting))
        walk.arrive(url, trial.moves(url))
    assert walk.walking == 0
    assert trial.estimates(walk) == trial.estimates(trial.walk(300, 7)) != trial.estimates(trial.walk(300, 8))


def test_a_loop_of_redirects_ends():
    walk = Walk(["a"], 0)
    while walk.waiting:
        walk.arrive("a", {"a": 1.0})
    assert len(walk.visits["a"]) == MOST_STEPS


def test_a_walk_that_sees_everything_gives_the_exact_shares():
    web = Web(seeds=["http://a.pt/"])
    home = web.add("http://a.pt/", PAGE | {"has_forms": True})
    for number in range(9):
        web.link(home, leaf := web.add(f"{home}{number}", PAGE))
        web.link(leaf, home)
    small = Trial(web)
    forms = small.estimates(small.walk(500, 0))["features", "forms"]
    assert forms["plain_share"] > 0.5
    assert forms["low"] < forms["share"] == pytest.approx(0.1) and forms["high"] > 0.1


def test_the_correction_halves_the_bias_on_skewed_links(trial):
    figures = measure(trial, restarts=2000, walks=3)
    assert figures["bias, plain"] > 0.05
    assert figures["bias, corrected"] <= figures["bias, plain"] / 2
    assert figures["coverage, true"] < 0.9
    assert abs(figures["coverage, corrected"] - figures["coverage, true"]) < (
        figures["coverage, plain"] - figures["coverage, true"]
    )


def test_only_a_wide_interval_is_rough():
    narrow = [{"low": 0.4, "high": 0.55}, {"low": None, "high": None}]
    assert not is_rough(narrow)
    assert is_rough([*narrow, {"low": 0.0, "high": 0.33}])


def test_errors_and_soft_404s_are_no_pages_that_the_census_missed():
    assert traits_of({"outcome": "http_error"}, None) == []
    assert "coverage" not in dict(traits_of(PAGE | {"soft_404": True}, None))
    verdicts = [dict(traits_of(PAGE, outcome))["coverage"] for outcome in ("ok", None, "limit", "http_error")]
    assert verdicts == ["held", "unseen", "unvisited", "failed"]
