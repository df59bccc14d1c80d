"""The statistics site's file, for tests that need only the whole one."""

from netcensus.analysis.site.prepare import stages


def prepare(snapshot, earlier=(), withheld=None):
    *_, path = stages(snapshot, earlier, withheld)
    return path
