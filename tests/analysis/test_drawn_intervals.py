"""The intervals of the browser's sample hold, on generated frames whose true figures are known."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from netcensus.analysis import sql

DRAWS = 400
LEAST_COVERAGE = 0.93  # 95%, less two standard errors of so many draws.


def ask(macro, **columns):
    with duckdb.connect() as database:
        for name in sql.views_behind([macro]):
            database.execute(sql.definitions()[name])
        database.register("given", pa.table(columns))
        return database.sql(f"FROM {macro}(given) ORDER BY label").to_arrow_table().to_pylist()


def coverage(macro, frame, drawn, *, lost=0.0, part=1.0, draws=DRAWS):
    """The share of draws whose interval holds the truth. The `lost` share of the frame, its largest, never answers.

    The figure is that of the first `part` of the frame, whose size the macro is not told.
    """
    random = np.random.default_rng(1)
    size = round(part * len(frame))
    is_lost = np.argsort(np.argsort(frame, kind="stable")) >= (1 - lost) * len(frame)
    picks = np.concatenate([random.choice(len(frame), drawn, replace=False) for _ in range(draws)])
    labels, picks = np.repeat(np.arange(draws), drawn)[picks < size], picks[picks < size]
    is_share = macro == "drawn_shares"
    values = {"holds" if is_share else "amount": pa.array(frame[picks], mask=is_lost[picks])}
    rows = ask(macro, label=labels, undrawn=np.full(len(picks), len(frame) - drawn), **values)
    truth = round(frame[:size].mean(), 6) if is_share else np.sort(frame[:size])[(size - 1) // 2]
    return np.mean([row["low"] <= truth and (row["high"] is None or truth <= row["high"]) for row in rows])


def traits(size, share):
    return np.random.default_rng(2).permutation(size) < share * size


def heavy_tailed(size):
    return (1000 * np.random.default_rng(3).pareto(0.7, size)).astype(np.int64)


CASES = {
    "a rare trait": ("drawn_shares", traits(20_000, 0.01), 300, {}),
    "a common trait": ("drawn_shares", traits(20_000, 0.4), 300, {}),
    "most of a small frame": ("drawn_shares", traits(400, 0.2), 300, {}),
    "the holders do not load": ("drawn_shares", traits(20_000, 0.15), 300, {"lost": 0.1}),
    "a small group": ("drawn_shares", traits(1000, 0.3), 300, {"part": 0.05}),
    "a heavy tail": ("drawn_medians", heavy_tailed(20_000), 300, {}),
    "a heavy tail, most of a small frame": ("drawn_medians", heavy_tailed(400), 300, {}),
    "many ties": ("drawn_medians", heavy_tailed(20_000) // 1700, 300, {}),
    "the heaviest do not load": ("drawn_medians", heavy_tailed(20_000), 300, {"lost": 0.1}),
    "a heavy tail in a part": ("drawn_medians", heavy_tailed(1000), 300, {"part": 0.3}),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_intervals_hold(case):
    macro, frame, drawn, options = CASES[case]
    assert coverage(macro, frame, drawn, **options) >= LEAST_COVERAGE


def one(macro, undrawn, **values):
    ((name, cells),) = values.items()
    (row,) = ask(macro, label=[0] * len(cells), undrawn=[undrawn] * len(cells), **{name: cells})
    return row.get("share", row.get("median")), row["low"], row["high"]


def test_a_large_frame_gives_the_intervals_of_the_textbook():
    # Clopper and Pearson's for 10 of 100, and the ranks 40 and 61 for the median of 100.
    shares = one("drawn_shares", 10**6, holds=[True] * 10 + [False] * 90)
    assert shares == pytest.approx((0.1, 0.0490, 0.1762), abs=1e-4)
    assert one("drawn_medians", 10**6, amount=list(range(1, 101))) == (50, 40, 61)


def test_a_whole_frame_has_no_doubt_but_that_of_its_non_response():
    assert one("drawn_shares", 0, holds=[True, False, False]) == (0.333333,) * 3
    assert one("drawn_shares", 0, holds=[True, False, False, None]) == (0.333333, 0.25, 0.5)
    assert one("drawn_medians", 0, amount=[1, 2, 3, 4]) == (2, 2, 2)
    assert one("drawn_medians", 0, amount=[1, 2, 3, 4, None]) == (2, 2, 3)
    assert one("drawn_medians", 0, amount=[7, None, None]) == (7, 0, None)
