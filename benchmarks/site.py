"""Time the preparation of the statistics site, and its pages: python -m benchmarks.site SNAPSHOT"""

import sys
import time
from pathlib import Path

from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import Database
from netcensus.analysis.site.prepare import prepare


def main():
    began = time.perf_counter()
    path = prepare(Path(sys.argv[1]))
    print(f"Prepared in {time.perf_counter() - began:.0f} s: {path.stat().st_size / 1e6:,.0f} MB")
    database = Database(path)
    client = create_app(database).test_client()
    hosts = [row["host"] for row in database.rows("SELECT host FROM site_profiles ORDER BY resources DESC, host")]
    sites = [f"site/{hosts[place]}" for place in (0, len(hosts) // 2, -1)]
    for page in (*sites, "sites?q=a", "pages", "resources?type=image", "query?sql=SELECT count(*) FROM links"):
        began = time.perf_counter()
        status = client.get(f"/en/{page}").status_code
        print(f"{time.perf_counter() - began:6.2f} s  {status}  {page}")


if __name__ == "__main__":
    main()
