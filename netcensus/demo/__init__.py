"""A generated web whose true contents are known: the demo's subject, and the test web of tests and benchmarks.

web = generate(seed=1, sites=40)
with serve(web) as served:
    ...  # Crawl web.seeds with served.settings, then compare with truth(web).
"""

from netcensus.demo.expected import truth
from netcensus.demo.generator import generate
from netcensus.demo.model import Web
from netcensus.demo.serving import Served, serve

__all__ = ["Served", "Web", "generate", "serve", "truth"]
