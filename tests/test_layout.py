"""Who may import whom, and what an installation holds."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions, requires
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LEAVES = {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"netcensus", "tests", "benchmarks"}
FOLDERS = sorted({"netcensus", *LEAVES})
RENDER_EXTRA = PROJECT["project"]["optional-dependencies"]["render"]
DEPENDENCIES = [Requirement(line) for line in (*PROJECT["project"]["dependencies"], *RENDER_EXTRA)]


def installed_path(path):
    relative = path.relative_to(ROOT)
    return "netcensus" / relative if relative.parts[0] in LEAVES else relative


def run_on_import(node):
    """The nodes outside functions and `if TYPE_CHECKING`."""
    yield node
    if not isinstance(node, ast.FunctionDef) and getattr(getattr(node, "test", None), "id", "") != "TYPE_CHECKING":
        for child in ast.iter_child_nodes(node):
            yield from run_on_import(child)


def imports(folder, walk=ast.walk):
    """(file, absolute name) for each import. By default, those within functions are included."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(installed_path(path).parent.parts)
        for node in walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{module}.{alias.name}") for alias in node.names)


def among(found, packages):
    prefixes = tuple(f"{name}." for name in packages)
    return [f"{path}: {name}" for path, name in found if f"{name}.".startswith(prefixes)]


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_the_core_and_itself(folder):
    # A leaf's bare name works in the checkout alone.
    assert among(imports(folder), {*LEAVES, "tests", "benchmarks"}) == []
    # A command imports a leaf when it runs, so that starting one does not load them all.
    others = [(path, name) for path, name in imports(folder) if not path.is_relative_to(ROOT / "netcensus/cli")]
    leaves = {f"netcensus.{leaf}" for leaf in LEAVES - {folder}}
    assert among([*others, *imports(folder, run_on_import)], leaves) == []


def test_tests_import_nothing_from_the_benchmarks():
    assert [f"{path}: {name}" for path, name in imports("tests") if name.partition(".")[0] == "benchmarks"] == []


def test_every_imported_library_is_a_dependency():
    declared = {canonicalize_name(dependency.name) for dependency in DEPENDENCIES}
    providers = packages_distributions()
    used = {name.partition(".")[0] for folder in FOLDERS for _, name in imports(folder)}
    libraries = used - sys.stdlib_module_names - {"netcensus", "_typeshed", "compression"}  # Standard from 3.14.
    assert {name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(name, ())))} == set()


def pinned(file):
    found = re.findall(r"^([\w.-]+)==([^\s;]+)", (ROOT / file).read_text(), re.MULTILINE)
    return {canonicalize_name(name): version for name, version in found}


def test_the_light_install_is_what_running_needs_and_no_more():
    needed, waiting = set(), [(line, "") for line in PROJECT["project"]["dependencies"]]
    while waiting:
        line, extra = waiting.pop()
        need = Requirement(line)
        if not need.marker or need.marker.evaluate({"extra": extra}):
            extras = {(canonicalize_name(need.name), extra) for extra in ("", *need.extras)} - needed
            needed |= extras
            waiting += [(line, extra) for name, extra in extras for line in requires(name) or ()]
    of_other_pythons = {"backports-zstd"}
    assert pinned("requirements.txt").keys() - of_other_pythons == {name for name, _ in needed} - of_other_pythons
    assert pinned("requirements.txt").keys().isdisjoint(pinned("requirements-dev.txt"))


def test_every_dependency_is_pinned_within_its_bounds():
    pins = pinned("requirements.txt") | pinned("requirements-dev.txt")
    assert [
        str(need) for need in DEPENDENCIES if pins.get(canonicalize_name(need.name), "0") not in need.specifier
    ] == []


@pytest.mark.slow
def test_the_wheel_holds_every_file_under_one_name(tmp_path):
    # Built from a copy, so that nothing left by an earlier build can stand in for a missing file.
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    expected = {
        installed_path(ROOT / path.relative_to(tmp_path)).as_posix()
        for folder in FOLDERS
        for path in (tmp_path / folder).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts and "/." not in f"/{path.relative_to(tmp_path)}"
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True)
    (path,) = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


# A part of the core imports only those before it. `extra_tables` is a public face on `snapshot/`.
LAYERS = """
    __init__ settings shortage errors tables model config files country content fetch rules storage census forms
    snapshot extra_tables crawl budget launch modes demo cli commands __main__
""".split()  # noqa: SIM905


def core_imports():
    """(file, its module, the imported module), both as the parts of their names after `netcensus`."""
    for path, name in imports("netcensus"):
        package, *parts = name.split(".")
        if package == "netcensus" and parts and parts[0] in LAYERS:
            yield path, path.relative_to(ROOT / "netcensus").with_suffix("").parts, tuple(parts)


def test_every_part_of_the_core_has_its_layer():
    parts = {path.stem for path in ROOT.glob("netcensus/*.py")} | {
        path.parent.name for path in ROOT.glob("netcensus/*/__init__.py")
    }
    assert parts == set(LAYERS)


def test_no_import_runs_upward():
    upward = [(path, to) for path, own, to in core_imports() if LAYERS.index(to[0]) > LAYERS.index(own[0])]
    assert upward == []


def test_no_mode_imports_another():
    assert [path for path, own, to in core_imports() if own[0] == to[0] == "modes" and own[1] != to[1]] == []


def test_the_files_of_a_worker_import_each_other_in_no_circle():
    graph = defaultdict(set)
    for _, own, to in core_imports():
        if own[0] == to[0] == "crawl":
            graph[own[1]].add(to[1])
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("policy") < order.index("worker")


def test_a_policy_knows_its_worker_only_as_a_context():
    assert [path for path, name in imports("middlewares") if name.startswith("netcensus.crawl.worker")] == []


def test_only_the_policies_of_modes_import_modes():
    users = {path.parent.name for path, name in imports("middlewares") if name.startswith("netcensus.modes")}
    assert users == {"modes"}
