"""A census's coverage, by a uniform sample of the registry. See docs/guide/coverage.md."""

from netcensus.model.facts import Facts


class CoverageFacts(Facts):
    list: str = ""  # The name of the file that the domains came from.
    checked_on: str = ""
