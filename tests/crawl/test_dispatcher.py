import itertools
import time
from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.crawl.dispatcher import LONG_REST, Dispatcher
from netcensus.crawl.host import Host
from netcensus.crawl.policy import Visit
from netcensus.entry import Entry


def host_with(name, urls, address="127.0.0.1"):
    host = Host(name, {"address": address}, size=urls)
    host.waiting.extend(Entry(f"http://{name}/{n}", name) for n in range(urls))
    return host


def admit(host):
    entry = host.waiting.popleft()
    host.visit = Visit(host, entry, entry.url)
    host.visit.address = host.memory["address"]


def test_the_largest_host_goes_first_and_a_busy_one_waits():
    dispatcher, hosts = Dispatcher(0, admit, [].append), [host_with("small.pt", 2), host_with("large.pt", 9)]
    for host in hosts * 2:
        dispatcher.schedule(host)
    assert [dispatcher.next_visit(0).host.name for _ in hosts] == ["large.pt", "small.pt"]
    dispatcher.schedule(hosts[0])
    assert dispatcher.next_visit(0) is None


def test_a_host_with_a_long_rest_is_given_back():
    cared_for, host = [], host_with("a.pt", 1)
    dispatcher = Dispatcher(0, admit, cared_for.append)
    host.rest_until(time.monotonic() + 10 * LONG_REST)
    dispatcher.schedule(host)
    assert (cared_for, host.pause, dispatcher.next_moment()) == ([host], 0, None)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 5), st.integers(1, 3)), min_size=1, max_size=8),
    st.sampled_from([0, 0.01, 0.25, 2]),
    st.sampled_from([0, 0.1, 2]),
)
def test_every_url_goes_once_and_both_paces_are_kept(sites, gap, rest):
    hosts = [host_with(f"{n}.pt", urls, f"127.0.0.{address}") for n, (urls, address) in enumerate(sites)]
    expected = sorted(entry.url for host in hosts for entry in host.waiting)
    now, sent, starts, booked_until = 1000.0, [], defaultdict(list), defaultdict(float)
    dispatcher = Dispatcher(gap, admit, [].append, clock=lambda: now)
    for host in hosts:
        dispatcher.schedule(host)
    for _ in range(2000):
        if visit := dispatcher.next_visit(now):
            sent.append(visit.url)
            starts[visit.host.name, rest].append(now)
            starts[visit.address, gap].append(now)
            visit.host.busy = False
            visit.host.rest_until(now + rest)
            dispatcher.schedule(visit.host)
        elif dispatcher.needs_bookings:
            for address, span in dispatcher.wanted_bookings().items():
                wait = max(0.0, booked_until[address] - now)
                booked_until[address] = now + wait + span
                dispatcher.booked(address, span, wait, now, now)
        elif (moment := dispatcher.next_moment()) is not None:
            now = max(now, moment)
            dispatcher.prune(now)
        else:
            break
    assert sorted(sent) == expected
    for (_, least), moments in starts.items():
        assert all(after - before >= least - 1e-9 for before, after in itertools.pairwise(moments))
