"""Time the preparation of the statistics site, and its pages: python -m benchmarks.site SNAPSHOT"""

import resource
import sys
import time
from pathlib import Path

from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.analysis.site.prepare import stages


def main():
    began = time.perf_counter()
    for path in stages(Path(sys.argv[1])):
        seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        print(f"Prepared in {seconds:.0f} s ({time.process_time():.0f} s of CPU), with {peak / 1e9:.1f} GB at the peak")
        print(f"{path.name} has {path.stat().st_size / 1e6:,.0f} MB")
    database = SiteDatabase(path)
    client = create_app(database).test_client()
    by_size = database.rows("SELECT host, resources FROM site_profiles ORDER BY resources DESC, host")
    chosen = [by_size[place] for place in (0, len(by_size) // 2, -1)]
    print(
        "The largest, median and smallest sites have", ", ".join(f"{row['resources']:,}" for row in chosen), "resources"
    )
    sites = [f"site/{row['host']}" for row in chosen]
    for page in (*sites, "sites?q=a", "pages", "resources?type=image", "query?sql=SELECT count(*) FROM links"):
        began, cpu = time.perf_counter(), time.process_time()
        status = client.get(f"/en/{page}").status_code
        print(f"{time.perf_counter() - began:6.2f} s  {time.process_time() - cpu:6.2f} s of CPU  {status}  {page}")


if __name__ == "__main__":
    main()
