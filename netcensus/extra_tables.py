"""For a user's program: keep a table of its own beside a census. See docs/architecture.md#add-an-analysis."""

from netcensus.snapshot.extra_tables import replace

__all__ = ["replace"]
