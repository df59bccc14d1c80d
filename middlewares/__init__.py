"""The policies of a crawl, one a file. `netcensus.crawl.policy` says how they take part."""
