import pytest

from netcensus.analysis.charts import apportion, axis_ticks, every_year
from netcensus.analysis.figures import Item


@pytest.mark.parametrize(
    ("largest", "ticks"), [(0, [0, 1]), (3, [0, 1, 2, 3]), (7, [0, 2, 4, 6, 8]), (1001, [0, 500, 1000, 1500])]
)
def test_an_axis_has_round_steps_that_cover_the_data(largest, ticks):
    assert axis_ticks(largest) == ticks


def test_years_without_data_keep_their_place():
    first, last, undated = (Item(label, 1, 1 / 3, label == "Undated", {}) for label in ("1999", "2001", "Undated"))
    assert every_year([first, last, undated], at_least=1) == [(1999, first), (2000, None), (2001, last)]


def test_cells_add_up_to_a_hundred():
    assert apportion([0.504, 0.493, 0.003]) == [51, 49, 0]
