from pathlib import Path

import pytest

from netcensus.analysis.dictionary import markdown


@pytest.fixture(scope="module")
def dictionary():
    return markdown()


def test_the_data_dictionary_is_current(dictionary):
    written = (Path(__file__).parents[2] / "docs/reference/data-dictionary.md").read_text("utf-8")
    assert written == dictionary, "Run `make reference`."


def test_every_table_column_and_metric_is_described(dictionary):
    blank = [line for line in dictionary.splitlines() if "|  |" in line]
    assert blank == [], "Open the SQL file with a comment, or describe the column in analysis/columns.toml."
