import base64
import socket
import threading
from contextlib import contextmanager, suppress

import dns.message
import dns.query
import dns.rcode
import dns.rrset
import dns.tsig
import pytest

from netcensus.errors import UsageError
from netcensus.seedgen.sources import axfr
from netcensus.seedgen.sources.axfr import TransferFailed, check_transfer, read_transfer

SECRET = base64.b64encode(b"\xff\xff\xffa made-up secret").decode()
KEY = dns.tsig.Key("census", SECRET)
SOA = ("pt.", "SOA", "a. b. 1 2 3 4 5")
MESSAGES = [
    [SOA, ("pt.", "NS", "n."), ("Loja.pt.", "NS", "n."), ("*.loja.pt.", "A", "192.0.2.1")],
    [("_x.loja.pt.", "CNAME", "n."), ("mail.pt.", "MX", "1 n."), ("www.a.pt.", "AAAA", "2001:db8::1"), SOA],
]
NAMES = ["loja.pt", "www.a.pt"]


def answer(connection, fault):
    wire = connection.recv(int.from_bytes(connection.recv(2)))
    query = dns.message.from_wire(wire, keyring=False if fault in ("unsigned", "bad key") else KEY)
    if fault == "silence":
        connection.recv(1)
        return
    context = None
    for records in MESSAGES[: 1 if fault else None]:
        response = dns.message.make_response(query)
        if fault in ("refused", "bad key"):
            response.set_rcode(dns.rcode.REFUSED)
        else:
            response.answer = [dns.rrset.from_text(name, 60, "IN", kind, data) for name, kind, data in records]
        if fault == "bad key":
            response.use_tsig(KEY, tsig_error=dns.rcode.BADKEY)
        wire = b"rubbish" if fault == "garbage" else response.to_wire(multi=True, tsig_ctx=context)
        context = response.tsig_ctx
        connection.sendall(len(wire).to_bytes(2) + wire)


@contextmanager
def server(fault=None):
    def serve():
        with suppress(OSError):
            listener.accept()[0].close()  # The client first sees whether the server can be reached.
            with listener.accept()[0] as connection:
                answer(connection, fault)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        thread = threading.Thread(target=serve)
        thread.start()
        yield f"PT.@127.0.0.1:{listener.getsockname()[1]}"
        thread.join()


@pytest.mark.parametrize("tsig", [None, f"census:{SECRET}", f"HMAC-SHA256:census.:{SECRET}"])
def test_a_transfer_gives_hosts_and_delegations(tsig):
    with server() as spec:
        assert list(read_transfer(spec, tsig, ())) == NAMES


def test_the_key_may_be_in_a_bind_file(tmp_path):
    path = tmp_path / "census.key"
    path.write_text(f'# key old\nkey "census" {{\n\talgorithm hmac-sha256; // secret x\n\tsecret "{SECRET}";\n}};\n')
    with server() as spec:
        assert list(read_transfer(spec, str(path), ())) == NAMES


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("refused", "REFUSED"),
        ("cut", "closed the connection"),
        ("silence", "in time"),
        ("garbage", "not a valid"),
        ("unsigned", "not signed"),
        ("bad key", "refused the TSIG key"),
    ],
)
def test_a_failure_has_a_one_line_reason(monkeypatch, fault, reason):
    if fault == "silence":
        monkeypatch.setattr(axfr, "SILENCE_SECONDS", 0.2)
    with server(fault) as spec, pytest.raises(TransferFailed, match=reason) as failure:
        list(read_transfer(spec, f"census:{SECRET}", ()))
    assert "\n" not in str(failure.value) and SECRET not in str(failure.value)


def test_a_server_that_drops_packets_is_given_up(monkeypatch):
    monkeypatch.setattr(axfr, "SILENCE_SECONDS", 0.2)
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as listener,
        socket.create_connection(listener.getsockname()),  # It fills the queue, so Linux drops what follows.
        pytest.raises(TransferFailed, match="in time"),
    ):
        list(read_transfer(f"pt@127.0.0.1:{listener.getsockname()[1]}", None, ()))


@pytest.mark.parametrize("spec", ["pt", "pt@", "@127.0.0.1", "pt@127.0.0.1:0", "pt@127.0.0.1:99999", "pt@a b"])
def test_a_malformed_transfer_is_a_usage_error(spec):
    with pytest.raises(UsageError, match="ZONE@SERVER"):
        check_transfer(spec, None)


@pytest.mark.parametrize("tsig", [SECRET, f"{SECRET}:a:b", f"census:{SECRET}!", f"a..b:{SECRET}"])
def test_a_malformed_key_is_not_quoted(tsig):
    with pytest.raises(UsageError, match="TSIG") as failure:
        check_transfer("pt@[::1]:53", tsig)
    assert SECRET not in str(failure.value)
