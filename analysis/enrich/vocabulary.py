"""The words that a page uses, and from those the most frequent of each language and site.

Only running text counts, which leaves menus out. A language's words are ranked by the mean of the sites' own shares
of pages, so that what one site repeats on every page weighs as one site.
"""

import re
from collections import Counter
from functools import cache
from itertools import filterfalse
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

LEAST_WORDS: Final = 8  # Of a block of running text.
PAGE_WORDS: Final = 1000  # A page's most used, which count for its language.
KEY_WORDS: Final = 20  # Those that count for its site.
LANGUAGES: Final = 10
LANGUAGE_WORDS: Final = 100
SITE_WORDS: Final = 15

# Whole words of letters, so no part of an address or a file's name.
_WORD: Final = re.compile(r"(?<![\w@./:=-])[^\W\d_]{3,30}+(?:-[^\W\d_]{1,20}+){0,3}+(?![\w@]|[./:+-]\w|['’]t\b)")
_UNSPLIT: Final = frozenset({"zh", "ja", "hi", "gu"})  # That pattern does not find their words.
_PUNCTUATED: Final = re.compile(r"[.,;:!?،؟](?!\w)")
_ENGLISH: Final = re.compile(r" (?:the|and|with|that) ")  # Marks a block that was left untranslated.
# The library's Portuguese list lacks some function words, and has nouns that say what a page is about.
_PORTUGUESE_STOPS: Final = (
    "ainda além algum alguma algumas algo apenas assim através caso contudo desta deste destas destes disso dessa "
    "apesar entretanto desse embora enquanto mesma "
    "muita muitas nada nesta neste nessa nesse nenhum nenhuma nunca outra outras outros "
    "podem pois porém portanto quais quanto quer sempre sendo sido tanto toda todas todo tudo vai vez vezes"
)
_PORTUGUESE_NOUNS: Final = "caminho corrente estado nome povo tempo trabalho valor verdade"

_WEIGHED: Final = """
    CREATE TABLE word_weights AS
    SELECT url, host, language, weight, weight / fsum(weight) OVER (PARTITION BY language, host) AS site_share
    FROM (SELECT url, language FROM page_words) JOIN sampled_pages USING (url)
"""
_LARGEST: Final = f"""
    SELECT language, count(DISTINCT host) FROM word_weights
    GROUP BY language ORDER BY round(fsum(weight), 3) DESC, language LIMIT {LANGUAGES}
"""
_COMMONEST: Final = f"""
    CREATE OR REPLACE TABLE commonest_words AS
    SELECT word, round(fsum(site_share) / $sites, 6) AS site_mean_share, round(fsum(weight / place), 6) AS prominence
    FROM (
        SELECT unnest(words) AS word, generate_subscripts(words, 1) AS place, weight, site_share
        FROM page_words JOIN word_weights USING (url) WHERE page_words.language = $language
    )
    GROUP BY word ORDER BY site_mean_share DESC, prominence DESC, word LIMIT {LANGUAGE_WORDS}
"""
_ESTIMATED: Final = """
    WITH used AS (
        SELECT url, weight, unnest(list_append(words, '')) AS label
        FROM page_words JOIN word_weights USING (url) WHERE page_words.language = $language
    ), labelled AS (FROM used WHERE label = '' OR label IN (SELECT word FROM commonest_words))
    SELECT
        $language AS language, row_number() OVER (ORDER BY site_mean_share DESC, prominence DESC, word) AS rank, word,
        site_mean_share, $sites AS site_denominator, count, denominator, share, low, high, sampled_pages
    FROM estimated_shares('labelled') JOIN commonest_words ON word = label
    ORDER BY rank
"""
# A site that is the copy of another has words too, so these rest on its copies as well.
_OF_SITES: Final = f"""
    WITH used AS (
        SELECT host, unnest(words) AS word, generate_subscripts(words, 1) AS place, probability
        FROM (SELECT url, words[:{KEY_WORDS}] AS words FROM page_words) JOIN site_samples USING (url)
    ), counted AS (
        SELECT host, word, round(fsum(1 / probability), 3) AS pages, sum(place) AS places FROM used GROUP BY host, word
    ), chosen AS (
        SELECT host, min_by(word, (-pages, places, word), {SITE_WORDS}) AS words FROM counted GROUP BY host
    ), sizes AS (
        SELECT host, count(*) AS sampled_pages FROM page_words JOIN site_samples USING (url) GROUP BY host
    )
    SELECT host, words, sampled_pages FROM chosen JOIN sizes USING (host) ORDER BY host
"""


def used_words(prose: str, language: str | None) -> list[str]:
    """In lower case, the most used first. Empty in a language without a list of stop words."""
    if not (stop_words := _stop_words(language)):
        return []
    blocks = [block for block in prose.lower().split("\n") if _is_running(block)]
    running = "\n".join(blocks if language == "en" else filterfalse(_ENGLISH.search, blocks))
    counts: dict[str, int] = {}
    for stretch, count in Counter(running.split()).items():  # Most are one word as they stand.
        if stretch in stop_words and stretch.isalpha():
            continue
        for word in (stretch,) if stretch.isalpha() and 3 <= len(stretch) <= 30 else _WORD.findall(stretch):
            if word not in stop_words:
                counts[word] = counts.get(word, 0) + count
    return sorted(counts, key=counts.__getitem__, reverse=True)[:PAGE_WORDS]


def of_languages(database: "duckdb.DuckDBPyConnection") -> "list[pa.Table]":
    database.execute(_WEIGHED)
    tables = []
    for language, sites in database.sql(_LARGEST).fetchall():
        parameters = {"language": language, "sites": sites}
        database.execute(_COMMONEST, parameters)
        tables.append(database.sql(_ESTIMATED, params=parameters).to_arrow_table())
    return tables


def of_sites(database: "duckdb.DuckDBPyConnection") -> "pa.RecordBatchReader":
    return database.sql(_OF_SITES).to_arrow_reader(10_000)


def _is_running(block: str) -> bool:
    """A menu written as one line of links is long too, but has no sentences."""
    return block.count(" ") + 1 >= LEAST_WORDS and _PUNCTUATED.search(block) is not None


@cache
def _stop_words(language: str | None) -> frozenset[str]:
    from stop_words import safe_get_stop_words

    if language is None or language in _UNSPLIT:
        return frozenset()
    listed = frozenset(safe_get_stop_words("nb" if language == "no" else language))
    if language == "pt":
        return listed.union(_PORTUGUESE_STOPS.split()).difference(_PORTUGUESE_NOUNS.split())
    return listed
