"""The pages that a census keeps, as WARC files. See docs/reference/formats.md#the-archive."""
