"""`netcensus status`."""

import json

from netcensus.census.progress import duration, pause_notice
from netcensus.census.status import status as status_of
from netcensus.cli.options import CensusOption, JsonOption, SettingsOption, WorkspaceOption, open_census
from netcensus.cli.tables import print_table
from netcensus.launch import sampling
from netcensus.modes.focused import FOCUSED, FocusedFacts
from netcensus.rules.sample import SAMPLE
from netcensus.storage.workspace import DEFAULT_WORKSPACE
from netcensus.tables import OUTCOMES


def status(
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Show the outcomes so far, the workers, and the longest queues by host and address with their time left."""
    with open_census(workspace, census, settings) as opened:
        own = opened.facts()
        now = status_of(opened, (FocusedFacts.of(own).budget, "promise") if own.stratum == FOCUSED else None)
        beside = [
            facts.name for facts in opened.workspace.censuses() if facts.source == opened.name and not facts.is_finished
        ]
    if as_json:
        print(json.dumps(now, indent=2))
        return
    ended = f", ended {now['finished_at']}" if now["finished_at"] else ""
    reason = f" ({now['closed_reason']})" if now["closed_reason"] else ""
    print(f"Census {now['census']}, scope {now['scope']}: {now['state']}{reason}. Began {now['started_at']}{ended}.")
    if beside:
        print(f"Unfinished beside it: {', '.join(beside)}. --census shows each.")
    if SAMPLE in now:
        print(f"{sampling.describe(now[SAMPLE])}. URLs in the other domains are `limit`.")
    if "budget" in now:
        print(
            "Budget: {spent:,} of {urls:,} URLs spent, by {order}. Those that wait are `limit`.".format(**now["budget"])
        )
    if notice := pause_notice(now["workers"]):
        print(f"{notice}. The crawl resumes by itself.")
    counts, total = now["outcomes"], now["discovered"]
    rows = [(name, counts[name], f"{counts[name] / total:.1%}") for name in OUTCOMES if counts.get(name)]
    print_table(("Outcome", "URLs", "Share"), [*rows, ("discovered", total, "")])
    if counts.get("robots_excluded"):
        print(
            "Of those robots_excluded, robots.txt closed {robots_txt:,}, and {nofollow:,} are linked only by pages"
            " that say nofollow.".format(**now["exclusions"])
        )
    print_table(
        ("Worker", "Hosts", "Requests/s"),
        ((w["id"] + (f" ({w['shard']})" if "shard" in w else ""), w["hosts"], w["rate"]) for w in now["workers"]),
    )
    print_table(
        ("Longest queues by host", "URLs", "Time left, at least"),
        ((row["host"], row["queued"], duration(row["seconds_left"])) for row in now["longest_hosts"]),
    )
    print_table(
        ("Longest queues by address", "Hosts", "URLs", "Time left, at least"),
        ((r["address"], r["hosts"], r["queued"], duration(r["seconds_left"])) for r in now["longest_addresses"]),
    )
