import random
from collections import Counter

import numpy as np
import pytest

from benchmarks.sample import trial
from netcensus.crawl.sampling import read_wish
from netcensus.errors import UsageError
from netcensus.sample.design import draw
from netcensus.sample.estimate import Observed, concentration, estimate

NAMES = [f"d{number}.pt" for number in range(1000)]


def drawn_of(strata):
    return {name for stratum in strata for name in stratum.drawn}


@pytest.mark.parametrize("seed", range(60))
def test_any_draw_has_its_size_and_leaves_no_domain_without_a_chance(seed):
    chance = random.Random(seed)
    names = NAMES[: chance.choice([3, 7, 60, 1000])]
    known, share = chance.choice([0, 0.5, 1]), chance.choice([0.001, 0.1, 0.5, 0.9, 1])
    earlier = {name: int(chance.paretovariate(0.7)) - 1 for name in names if chance.random() < known}
    strata = draw(names, earlier, share, seed)
    assert sum(stratum.domains for stratum in strata) == len(names)
    assert len(drawn_of(strata)) == sum(len(s.drawn) for s in strata) == max(2, round(share * len(names)))
    assert all(min(2, stratum.domains) <= len(stratum.drawn) <= stratum.domains for stratum in strata)
    assert draw(names[::-1], earlier, share, seed) == strata


def test_the_largest_are_certain_and_equals_have_equal_chances():
    earlier = dict.fromkeys(NAMES[:40], 5) | {"d0.pt": 9000, "d1.pt": 700}
    times = Counter(name for seed in range(400) for name in drawn_of(draw(NAMES[:40], earlier, 0.3, seed)))
    assert times.pop("d0.pt") == times.pop("d1.pt") == 400
    assert len(times) == 38
    assert all(70 < count < 140 for count in times.values())  # 400 × 10 / 38 is 105.


def test_each_stratum_is_weighted_by_its_own_chance():
    small, large = Observed(100, np.array([[2, 1], [4, 0], [0, 0], [6, 2]])), Observed(1, np.array([[700, 425]]))
    (whole, _), (part, share) = estimate([small, large], [0, 0])
    assert (whole.estimate, part.estimate, share.estimate) == (1000, 500, 0.5)
    assert 712 <= whole.low < 1000 < whole.high
    assert 0 <= share.low < 0.5 < share.high <= 1


def test_a_large_even_sample_gets_the_textbook_interval():
    values = np.random.default_rng(1).normal(50, 10, (2000, 1))
    ((total, _),) = estimate([Observed(4000, values)], [0])
    error = 4000 * np.sqrt(0.5 * values.var(ddof=1) / 2000)
    assert total.high - total.low == pytest.approx(2 * 1.96 * error, rel=0.08)


def test_nothing_has_no_share():
    assert estimate([Observed(9, np.zeros((3, 2)))], [0, 0]) == [((0, 0, 0), None)] * 2


def test_concentration_weighs_the_strata():
    # One domain in twenty holds 81 of 100.
    assert concentration([Observed(38, np.array([[1], [0]])), Observed(1, np.array([[81]]))], 0) == pytest.approx(0.81)


def test_intervals_hold_the_truth_where_counting_pages_does_not():
    trials = [trial(seed, 2000, 0.2, "Skewed", stratified=seed % 2)[0] for seed in range(100)]
    for figure in ("resources", "with_forms"):
        assert 87 <= sum(held["NetCensus", figure] for held in trials) <= 99
        assert sum(held["Pages as independent", figure] for held in trials) < 50


@pytest.mark.parametrize("text", ["0.07", "0,07", "7%", " 7 % ", ".07"])
def test_a_share_as_people_write_it(text):
    assert read_wish(text, None).share == 0.07


@pytest.mark.parametrize(
    ("share", "seed"), [("0", None), ("5", None), ("nan", None), ("", None), ("half", None), ("1%", "-1"), (None, "1")]
)
def test_mistakes(share, seed):
    with pytest.raises(UsageError, match="sample"):
        read_wish(share, seed)
