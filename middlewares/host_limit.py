"""Request no more than CENSUS_MAX_PER_HOST URLs from one host. The rest are `limit`."""

from netcensus.crawl.policy import Decision, Policy, Settle, Visit
from netcensus.entry import ROBOTS
from netcensus.fetch.exchange import Exchange
from netcensus.lifecycle import OVER_HOST_LIMIT


class HostLimit(Policy):
    def admit(self, visit: Visit) -> Decision | None:
        # The census's own figure, so that raising it reaches the workers that are running.
        limit = self.worker.facts["settings"]["CENSUS_MAX_PER_HOST"]
        if _counts(visit) and visit.host.memory.get("requested", 0) >= limit:
            return Settle({"outcome": "limit", "reason": OVER_HOST_LIMIT})
        return None

    def review(self, visit: Visit, exchange: Exchange) -> None:
        if _counts(visit) and not visit.marks.get("counted"):
            visit.marks["counted"] = True
            requested = visit.host.memory["requested"] = visit.host.memory.get("requested", 0) + 1
            if requested % max(1, self.config.max_per_host // 200) == 0:
                visit.host.save_soon()  # A crash then forgets at most half a percent of the limit.


def _counts(visit: Visit) -> bool:
    return not visit.entry.attempts and visit.entry.stratum != ROBOTS
