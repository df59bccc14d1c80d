"""Each fast pass over a text gives what the plain rule gives."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from netcensus.analysis.enrich import languages, states
from netcensus.analysis.enrich.analyses.html import faults_of
from netcensus.analysis.enrich.analyses.kind import Kind
from netcensus.analysis.enrich.analyses.words import _tidied, _without_contacts
from netcensus.analysis.enrich.characters import folded, folded_words
from netcensus.analysis.search.folding import tidy
from netcensus.rules.contacts import hide_contacts
from netcensus.storage.workspace import Workspace
from tests.analysis.enrich.pages import page_of

QUICK = settings(max_examples=200, derandomize=True, deadline=None)
TEXTS = st.text(st.characters(exclude_categories=())) | st.text("aZ9_ -\n\t\0éÉßİ½ﬁ²٣\u0301\xad€")
CONTACTS = ["ana@exemplo.pt", "ana at gmail.com", "912 345 678", "Tel. 2123456", "tel:+351212345678", "٩١٢٣٤٥٦٧٨"]


@QUICK
@given(TEXTS)
@example("".join(map(chr, range(0x600))))
def test_folded_words(text):
    assert folded_words(text) == re.findall(r"[^\W_]+", folded(text))
    assert folded_words(text, digits=False) == re.findall(r"[^\W\d_]+", folded(text))


@QUICK
@given(TEXTS)
def test_tidying(text):
    assert _tidied(text) == tidy(text)


@QUICK
@given(st.lists(st.sampled_from([*CONTACTS, "\n", "\n", " ", "ação", "2024-01-01", "912345678.exemplo.pt"])))
def test_every_contact_is_hidden(pieces):
    text = "".join(pieces)
    assert _without_contacts(text) == hide_contacts(text)


@pytest.mark.parametrize(("body", "whole"), [("<p>Bom dia", True), ("<div>" * 5_000, False)], ids=["plain", "deep"])
def test_only_a_page_that_parsed_as_it_is_is_checked_whole(body, whole):
    page = page_of(f"<!doctype html><title>a</title>{body}")
    assert (page.is_parsed_whole, faults_of(page)[1]) == (whole, whole)


def test_results_of_another_language_detector_are_not_reused(tmp_path, monkeypatch):
    with Workspace(tmp_path) as workspace:
        census = workspace.create("a", {})
        analysis = Kind(tmp_path, census.folder)
        before = states.recipe_of(analysis, census)
        monkeypatch.setattr(languages, "detector", lambda: "another")
        assert states.recipe_of(analysis, census) != before
