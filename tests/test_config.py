import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.config import NAMES, read_config
from netcensus.errors import UsageError


def test_defaults_are_polite():
    config = read_config({})
    assert (config.scope, config.delay, config.ip_delay, config.allowed_networks) == ("pt", 2, 0.25, [])


@pytest.mark.parametrize("scope", ["a.pt,b.pt", "B.pt; a.pt", " b.pt  a.pt ", ["b.pt", "a.pt"]])
def test_a_list_may_be_written_in_several_ways(scope):
    assert read_config({"CENSUS_SCOPE": scope}).scope == "a.pt,b.pt"


def test_name_servers_may_have_ports():
    config = read_config({"CENSUS_NAMESERVERS": "127.0.0.1,127.0.0.2:5353,::1,[::1]:54"})
    assert config.nameserver_addresses == [("127.0.0.1", 53), ("127.0.0.2", 5353), ("::1", 53), ("::1", 54)]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CENSUS_DELAY", "-1"),
        ("CENSUS_DELAY", "nan"),
        ("CENSUS_SCOPE", ""),
        ("CENSUS_BODIES", "some"),
        ("CENSUS_CONTACT", "a@b.pt\r\nX: y"),
        ("CENSUS_NAMESERVERS", "127.0.0.1:99999"),
        ("CENSUS_ALLOW_NETWORKS", "127.0.0.0/40"),
        ("CENSUS_PORTS", "80"),
        ("DELAY", "10"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(UsageError, match=name):
        read_config({name: value})


def test_a_census_keeps_no_password():
    assert "secret" not in str(read_config({"MONGO_URL": "mongodb://me:secret@localhost/"}).remembered())


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(NAMES), st.text() | st.floats() | st.integers() | st.lists(st.text(), max_size=2))
def test_a_value_is_refused_or_reads_back_the_same(name, value):
    kept = None
    with contextlib.suppress(UsageError):
        kept = read_config({name: value}).remembered()
    assert kept is None or read_config(kept).remembered() == kept
