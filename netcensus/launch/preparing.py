"""Before a crawl: choose the census, check and remember its settings, and load its seeds."""

import itertools
import time
from pathlib import Path
from typing import Final

from netcensus import __version__
from netcensus.census import agreement, lifecycle
from netcensus.config import AGREED, DEFINING, LOCAL, NAMES, PER_MACHINE, Config, read_config
from netcensus.crawl import silence
from netcensus.errors import UsageError
from netcensus.files.terminal import Say
from netcensus.launch import budgeting, sampling
from netcensus.launch import since as succession
from netcensus.launch.seeding import SeedFile, holds_new_seeds, is_unchanged
from netcensus.model.facts import Facts
from netcensus.storage.archive import files, index
from netcensus.storage.sole_frontier import SoleFrontier, drop_if_stale
from netcensus.storage.store.base import FORMAT_VERSION
from netcensus.storage.workspace import Census, Workspace

DEFAULT_SEEDS: Final = "seeds.csv"
NO_CONTACT: Final = "a contact for webmasters (-s CENSUS_CONTACT=https://example.org/robot, or an e-mail address)"


def prepare(
    workspace: Workspace,
    name: str | None,
    seeds: Path | None,
    say: Say,
    since: str | None = None,
    sample: sampling.SampleOptions | None = None,
) -> Census | None:
    """The census to crawl, with its frontier ready. None if it is finished."""
    census = workspace.find(name) if name is not None else _latest(workspace)
    facts = census.facts() if census else Facts()
    if facts.is_side:
        raise UsageError(f"{name} is a {facts.kind}. Resume it with {facts.how_to_resume}.")
    if census and facts.is_finished and not facts.is_closed and lifecycle.has_pending(census):
        lifecycle.mark_changed(census)  # Its last worker ended just as rows were being reopened.
        facts = census.facts()
    default_seeds = workspace.path / DEFAULT_SEEDS
    if since is not None and name is None and facts.is_finished and facts.since != since:
        census, facts = None, Facts()
    if sample and name is None and facts.is_finished and not sample.is_met_by(facts):
        census, facts = None, Facts()
    if census and facts.is_finished and not (name or seeds) and holds_new_seeds(default_seeds, census):
        census, facts = None, Facts()
    has_begun = facts.seeds or facts.loading_seeds or facts.since or facts.sample or facts.is_finished
    is_empty = census and not (has_begun or census.store.counts())
    earlier = succession.choose(workspace, since, Facts() if is_empty else facts) if since is not None else None
    loading_elsewhere = workspace.is_shared and facts.fed_from not in (None, workspace.place)
    has_seeds = facts.seeds is not None or facts.since is not None or loading_elsewhere
    if seeds is None and facts.loading_seeds and not loading_elsewhere:
        seeds = Path(facts.loading_seeds)
    if seeds is None and not has_seeds and default_seeds.exists():
        seeds = default_seeds

    config = succession.config_after(earlier) if earlier else census.config() if census else workspace.config
    if is_empty:  # It came from `start_empty`, and only its scope is fixed.
        facts = facts.merged(Facts(settings=config.remembered() | {"CENSUS_SCOPE": facts.settings["CENSUS_SCOPE"]}))
    _check_complete(config, has_seeds=bool(seeds or has_seeds or earlier), default_seeds=default_seeds)
    _check_same_census(config, facts)
    budgeting.check(workspace, config, is_sample=bool(sample or facts.sample))
    file = SeedFile(seeds, config, say) if seeds and not is_unchanged(seeds, facts) else None
    if census and file and file.is_loaded(facts):
        if not facts.is_finished:
            file.note_checksum(census)
        file = None
    if file and facts.is_finished:
        raise UsageError(f"The census {facts.name} is finished. For new seeds, give a new name with --census.")
    sampling.check_same(Facts() if is_empty else facts, sample, file.digest if file else None)

    workspace.make_writable()
    name = name or (census.name if census else new_name(workspace))
    SoleFrontier(workspace).check()
    drawn = None
    if census is None or is_empty:
        drawn = sampling.draw(workspace, sample, file, earlier, config, say) if sample else None
        first = Facts(settings=config.remembered(), sample=drawn.fact if drawn else None)
        if earlier:
            first = first.merged(succession.first_facts(earlier, has_seeds=file is not None))
        if census:
            census.update(first)
        else:
            census = _create(workspace, name, first.merged(file.loading(workspace)) if file else first)
            _check_same_census(config, census.facts())
            sampling.check_same(census.facts(), sample, file.digest if file else None)
    _keep_draw(census, drawn, file, config, say)
    _check_same_limits(census, config)
    drop_if_stale(census)
    if budgeting.adopt(census, config, say):
        _remember(census, config)
    if facts.raising_host_limit or (facts.name and config.max_per_host > facts.settings["CENSUS_MAX_PER_HOST"]):
        _raise_host_limit(census, config, say)
    if census.facts().is_finished:
        files.mend(index.folder_of(workspace.path, census.name))  # This machine may have died before the others ended.
        say(f"The census {census.name} is finished. To start another, give --census NAME.")
        return None
    _remember(census, config)
    say(f"Census {census.name}, scope {config.scope}, {workspace.description}")
    if config.budget:
        say(budgeting.describe(config))
    if config.shard:
        say(f"Taking share {config.shard[0] + 1} of {config.shard[1]}. The census ends when every share is crawled.")
    if notice := silence.proxy_notice():
        say(notice)
    agreement.reconcile(census)
    lifecycle.refill(census)
    if file:
        file.load(census)
    elif loading_elsewhere:
        say(f"Seeds are being loaded in {facts.fed_from!r}")
    if file or not loading_elsewhere:
        succession.inherit(census, config, say)
    return census


def next_settings(workspace: Workspace, name: str | None, since: str | None) -> tuple[Config, str | None]:
    """The settings that `crawl` with these options will use, and the census that it resumes, or None for a new one."""
    census = workspace.find(name) if name is not None else _latest(workspace)
    if census and name is None and census.facts().is_finished:
        census = None
    if since is not None and not (census and census.facts().since == since):
        return succession.config_after(workspace.census(since)), None
    return (census.config(), census.name) if census else (workspace.config, None)


def start_empty(workspace: Workspace, name: str | None) -> Census:
    """A census without seeds, which a later crawl can fill."""
    workspace.make_writable()
    census = _create(workspace, name or new_name(workspace), Facts(settings=workspace.config.remembered()))
    adopt_settings(census, workspace.config)
    return census


def adopt_settings(census: Census, config: Config) -> None:
    """Check today's settings against the census and its running workers, and remember them."""
    _check_same_census(config, census.facts())
    _check_same_limits(census, config)
    _remember(census, config)


def _create(workspace: Workspace, name: str, first: Facts) -> Census:
    return workspace.create(name, first.merged(Facts(version=__version__)).stored())


def _keep_draw(census: Census, drawn: sampling.Draw | None, file: SeedFile | None, config: Config, say: Say) -> None:
    """A sample that was stopped between its creation and this has no URL yet, and is drawn again."""
    if not (sample := census.facts().sample):
        return
    if not sampling.kept(census.store):
        if sample["seeds_digest"] and not file:
            raise UsageError(f"The sample {census.name} is not drawn yet. Try again, or give its --seeds here too.")
        if not drawn or drawn.fact != sample:
            options = sampling.SampleOptions(sample["share"], sample["seed"])
            drawn = sampling.draw(census.workspace, options, file, succession.earlier_of(census), config, say)
        sampling.keep(census, drawn)
        sample = drawn.fact
    say(sampling.describe(sample))


def _latest(workspace: Workspace) -> Census | None:
    everything = workspace.main_censuses()
    candidates = [facts for facts in everything if not facts.is_finished] or everything
    return workspace.find(candidates[-1].name) if candidates else None


def new_name(workspace: Workspace) -> str:
    today, taken = time.strftime("%Y-%m-%d"), {facts.name for facts in workspace.censuses()}
    names = itertools.chain([today], (f"{today}-{n}" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _check_complete(config: Config, *, has_seeds: bool, default_seeds: Path) -> None:
    missing = [] if has_seeds else [f"seeds (--seeds FILE, or {default_seeds})"]
    if not config.contact:
        missing.append(NO_CONTACT)
    if missing:
        raise UsageError(f"A crawl needs {' and '.join(missing)}.")


def _check_same_census(config: Config, facts: Facts) -> None:
    kept, wanted = facts.settings, config.remembered()
    for setting in DEFINING:
        if setting in kept and kept[setting] != wanted[setting]:
            raise UsageError(
                f"The census {facts.name} has {setting}={kept[setting]}, which cannot change. "
                "Leave that setting out, or give a new name with --census."
            )


def _check_same_limits(census: Census, config: Config) -> None:
    if not (census.workspace.is_shared and lifecycle.live_workers(census)):
        return
    kept, wanted = census.facts().settings, config.remembered()
    for setting in AGREED:
        if kept[setting] != wanted[setting]:
            raise UsageError(
                f"The running workers of {census.name} have {setting}={kept[setting]!r}. "
                "Leave that setting out, or stop them all before you change it."
            )


def _raise_host_limit(census: Census, config: Config, say: Say) -> None:
    census.update(Facts(raising_host_limit=True))
    _remember(census, config)
    if count := lifecycle.reopen(census, {"outcome": ["limit"], "reason": [lifecycle.OVER_HOST_LIMIT]}):
        say(f"CENSUS_MAX_PER_HOST is higher now, which reopens {count:,} URLs")
    census.update(Facts(raising_host_limit=None))


def _remember(census: Census, config: Config) -> None:
    """Only our own settings. Scrapy's may name code to load, which must never come from a store."""
    given = read_config(census.workspace.given).remembered()
    options = {name: given[name] for name in census.workspace.given if name in NAMES and name not in LOCAL}
    facts, settings = census.facts(), config.remembered()
    if census.workspace.is_shared:
        census.keep_machine_options({name: options.pop(name) for name in PER_MACHINE if name in options})
        settings |= {name: value for name, value in facts.settings.items() if name in PER_MACHINE}
    census.update(Facts(settings=settings, options=facts.options | options, format=FORMAT_VERSION))
