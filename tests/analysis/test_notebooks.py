from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.census import PATIENCE

NOTEBOOKS = sorted((Path(__file__).parents[2] / "analysis" / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_documented_notebooks_are_there():
    assert {path.stem for path in NOTEBOOKS} >= {"tour", "one-site", "new-figure"}


@each_notebook
def test_it_is_kept_without_outputs(path):
    assert [cell.source for cell in code_cells(nbformat.read(path, 4)) if cell.outputs or cell.execution_count] == []


@each_notebook
def test_it_runs_on_the_demo_and_draws_a_chart(path, demo_census, tmp_path, monkeypatch):
    monkeypatch.setenv("NETCENSUS_PLACE", str(demo_census.snapshot))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))  # So that no kernel of the user's stands in for this Python.
    monkeypatch.delenv("MPLBACKEND", raising=False)
    client = NotebookClient(nbformat.read(path, 4), timeout=int(PATIENCE), startup_timeout=int(PATIENCE))
    outputs = [output for cell in code_cells(client.execute(cwd=tmp_path)) for output in cell.outputs]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert [output.text for output in outputs if "Warning" in output.get("text", "")] == []
