"""The survey's tables as the site has them, and the list of domains that joins them to the crawl's."""

from typing import Final

import duckdb

TABLES: Final = ("domains", "domain_technologies", "domain_standards")

# A row tells of the bare name and of `www.`, even where neither answered and `host` is null.
_WITHHELD: Final = """
    SELECT domain FROM domains
    WHERE withheld(domain) OR withheld('www.' || domain) OR withheld(host) OR withheld(address)
"""
_SURVEY: Final = """
    SELECT
        domain, use, dns_operator, mail_operator, cms,
        domain_standards.* EXCLUDE (domain) REPLACE (if(standards_known > 0, standards_kept, NULL) AS standards_kept)
    FROM domains JOIN domain_standards USING (domain)
"""


def without_opted_out(table: str) -> str:
    """The SQL for one of TABLES, less all that was seen of a domain whose home page has opted out."""
    return f"SELECT * FROM {table} ANTI JOIN ({_WITHHELD}) USING (domain)"


def rank_domains(prepared: duckdb.DuckDBPyConnection) -> None:
    """A census without a survey, or with nothing else, has no columns for what it lacks."""
    surveyed, crawled = (prepared.sql(f"FROM {name} LIMIT 1").fetchall() for name in ("domains", "domain_profiles"))
    source = "domain_profiles"
    if surveyed:
        source = f"domain_profiles FULL JOIN ({_SURVEY}) USING (domain)" if crawled else f"({_SURVEY})"
    prepared.execute(f"CREATE OR REPLACE TABLE domain_rankings AS FROM (FROM {source}) ORDER BY domain")
