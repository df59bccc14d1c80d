"""Sites that go on growing until told to end, so that a crawl lasts exactly as long as a test needs it."""

import asyncio
import random
from collections import Counter
from itertools import pairwise

from tests.support.census import wait_until
from tests.support.web import NOT_FOUND, html


class GrowingSites:
    def __init__(self, web, count=6, padding=0):
        self.web, self.padding = web, padding
        self.hosts = [f"www.sitio{n}.pt" for n in range(count)]
        self.seeds = [f"http://{host}/p0" for host in self.hosts]
        self.growing = True
        self._last = dict.fromkeys(self.hosts, 0)
        for host in self.hosts:
            web.site(host, self._answer)

    async def _answer(self, hit):
        if not (hit.target.startswith("/p") and hit.target[2:].isdecimal()):
            return NOT_FOUND
        n = int(hit.target[2:])
        if self.growing:
            self._last[hit.host] = max(self._last[hit.host], n + 3)
        await asyncio.sleep(0.01)
        draw = random.Random(hit.host + hit.target)
        words = " ".join("".join(draw.choices("abcdefghilmnoprstuv", k=6)) for _ in range(60))
        links = [f"/p{m}" for m in range(n + 1, min(n + 3, self._last[hit.host]) + 1)]
        return html("Página", links, words + " " * self.padding)

    def advance(self, requests=30):
        goal = len(self.web.hits) + requests
        wait_until(lambda: len(self.web.hits) >= goal)

    def all_ok(self):
        """The outcomes of a complete census."""
        return {f"http://{host}/p{n}": "ok" for host, last in self._last.items() for n in range(last + 1)}

    def repeats(self):
        counts = Counter((hit.host, hit.target) for hit in self.web.hits if hit.target.startswith("/p"))
        return counts.total() - len(counts)

    def least_rest(self):
        by_host = ([hit for hit in self.web.hits if hit.host == host] for host in self.hosts)
        return min(later.start - earlier.end for hits in by_host for earlier, later in pairwise(hits))
