"""`netcensus init`, with a resolver and back ends of its own on loopback."""

import re
import resource
import shutil
import socket
import tomllib

import pytest

from netcensus import cli
from netcensus.cli import checks
from netcensus.config import LOCAL, NAMES, read_config
from netcensus.errors import UsageError
from tests.support.dns import NameServer

CONTACT = "CENSUS_CONTACT=robot@example.pt"


@pytest.fixture
def dns():
    with NameServer({"pt": [], "example.pt": []}) as server:
        yield server


@pytest.fixture
def init(dns, tmp_path, capsys, monkeypatch):
    """Returns the status, what was said of each subject, and the last line."""
    for name in LOCAL:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.setattr(resource, "setrlimit", lambda *_: None)  # The process is the suite's.
    free_space(monkeypatch, 10**11)

    def run(*settings):
        given = (f"CENSUS_NAMESERVERS={dns.address}", "DOWNLOAD_TIMEOUT=1", *settings)
        status = cli.run(["init", *(f"--set={setting}" for setting in given)])
        out, err = capsys.readouterr()
        found = re.findall(r"^(\w+(?: files)?) +((?:ok|warning|fault|to do) .*)", out, re.MULTILINE)
        return status, {subject: " ".join(text.split()) for subject, text in found}, err.splitlines()[-1]

    return run


def free_space(monkeypatch, free):
    usage = shutil._ntuple_diskusage(free, 0, free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "census-data/netcensus.toml"


def test_the_file_holds_what_was_given_and_every_default_as_a_comment(init, file):
    note = 'Um "censo" \\ à\n🙂'
    status, found, _ = init(CONTACT, "CENSUS_BUDGET=100.000", f"CENSUS_NOTE={note}", "LOG_LEVEL=INFO")
    assert status == 0
    assert list(found) == ["Resolver", "IPv6", "Open files", "Disk", "Dictionaries", "Browser", "Records"]
    written = tomllib.loads(file.read_text())
    assert (written["CENSUS_BUDGET"], written["CENSUS_NOTE"], written["LOG_LEVEL"]) == (100_000, note, "INFO")
    assert len(written) == 6
    uncommented = tomllib.loads(re.sub(r"(?m)^# (?=[A-Z_]+ = )", "", file.read_text()))
    assert uncommented.keys() == {*NAMES, "LOG_LEVEL"}
    assert read_config(uncommented) == read_config(written)


def test_a_file_is_never_overwritten(init, file):
    file.parent.mkdir()
    file.write_text("CENSUS_DELAY = 9\n")
    _, _, last = init(CONTACT)
    assert file.read_text() == "CENSUS_DELAY = 9\n"
    assert f"-s {CONTACT}" in last


def test_a_bad_setting_writes_nothing(init, file):
    with pytest.raises(UsageError, match="CENSUS_DELAY"):
        init("CENSUS_DELAY=soon")
    assert not file.parent.exists()


def test_without_a_contact_it_asks_for_one(init):
    status, found, last = init()
    assert (status, found["Contact"][:5]) == (0, "to do")
    assert last.endswith("netcensus init")


@pytest.mark.parametrize("fault", ["silence", "servfail", "refused"])
def test_a_failing_resolver_is_a_fault(init, dns, fault):
    dns.fault = fault
    status, found, _ = init(CONTACT)
    assert status == 1
    assert re.match("fault .*no answer.*CENSUS_NAMESERVERS", found["Resolver"])


def test_a_resolver_that_invents_addresses_is_a_fault_and_a_registry_with_a_wildcard_is_not(init, dns):
    dns.names["*.pt"] = ["127.0.0.9"]
    assert init(CONTACT)[1]["Resolver"].startswith("ok")
    dns.names["*"] = ["127.0.0.9"]
    assert re.match("fault .*do not exist", init(CONTACT)[1]["Resolver"])


def test_each_lack_has_its_remedy_and_none_of_these_stops_a_census(init, monkeypatch, tmp_path):
    monkeypatch.setenv("DICPATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(checks, "lacks_ipv6_for", lambda _: True)
    free_space(monkeypatch, 5 * 10**9)
    status, found, _ = init(CONTACT, "CONCURRENT_REQUESTS=100000", "CENSUS_SCOPE=exmaple.pt")
    remedies = {
        "Resolver": "CENSUS_SCOPE",
        "IPv6": "Ask for IPv6",
        "Open files": "ulimit",
        "Disk": "--workspace",
        "Dictionaries": "apt install hunspell-pt-pt",
        "Browser": "apt install chromium",
    }
    assert status == 0
    assert [subject for subject, words in remedies.items() if not re.match(f"warning .*{words}", found[subject])] == []


def test_a_full_disk_is_a_fault(init, monkeypatch):
    free_space(monkeypatch, 10**8)
    status, found, _ = init(CONTACT)
    assert (status, found["Disk"][:5]) == (1, "fault")


def test_back_ends_that_do_not_answer_are_faults_and_their_passwords_stay_private(init, file):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"u:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        given = (
            CONTACT,
            f"MONGO_URL=mongodb://{server}/db?serverSelectionTimeoutMS=100",
            f"REDIS_URL=redis://{server}",
        )
        for _ in ("written", "kept"):
            status, found, last = init(*given)
            assert (status, found["Records"][:5], found["Queues"][:5]) == (1, "fault", "fault")
            assert "hunter2" not in f"{found}{last}"
    assert file.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_back_ends_that_answer(init, mongo_url, redis_url):
    status, found, _ = init(CONTACT, f"MONGO_URL={mongo_url}", f"REDIS_URL={redis_url}")
    assert (status, found["Records"][:10], found["Queues"]) == (0, "ok MongoDB", "ok Redis answers.")
