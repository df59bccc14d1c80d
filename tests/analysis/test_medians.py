from statistics import median_low

import duckdb
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.analysis import sql

SECONDS = st.none() | st.floats(0, 100) | st.floats(0.2, 0.21) | st.sampled_from([0.0, 0.001, 1.0])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.dictionaries(st.sampled_from("abc"), st.lists(SECONDS, max_size=30)))
def test_each_label_gets_its_lower_median(values):
    rows = [{"label": label, "value": value} for label in values for value in values[label]]
    known = {label: [value for value in values[label] if value is not None] for label in values}
    with duckdb.connect() as database:
        database.register("timed", pa.Table.from_pylist(rows, pa.schema({"label": pa.string(), "value": pa.float64()})))
        database.execute(sql.definitions()["label_medians"])
        found = database.sql("FROM label_medians('timed') ORDER BY label").fetchall()
    assert found == [(label, median_low(known[label])) for label in sorted(known) if known[label]]
