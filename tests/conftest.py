import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.census import CensusRunner  # noqa: E402
from tests.support.web import ScriptedWeb  # noqa: E402


@pytest.fixture
def web():
    with ScriptedWeb() as web:
        yield web


@pytest.fixture
def census(web, tmp_path):
    with CensusRunner(web, tmp_path) as runner:
        yield runner
