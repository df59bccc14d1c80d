"""What the pages say: analyses of the archive, whose results become tables of the snapshot.

`Analysis`, `Table`, `Column` and `Page` are all that an analysis of your own needs.
See docs/architecture.md#add-an-analysis.
"""

from netcensus.tables import Column

from .base import Analysis, Table
from .page import Page

__all__ = ["Analysis", "Column", "Page", "Table"]
