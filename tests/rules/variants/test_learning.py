import json

import numpy as np
import pytest

from netcensus.content.page import read_page
from netcensus.rules.traps.sketch import Keys
from netcensus.rules.variants import novelty
from netcensus.rules.variants.groups import PATIENCE, PATIENCE_IF_DOUBTED, PATIENCE_IF_NARROWER, Groups
from netcensus.rules.variants.site import Site

SITE = "http://a.pt"
VERSION = "0a1b2c3d4e5f"


def taught(page, link, names=("um", "dois", "tres")):
    site = Site()
    for name in names:
        site.learn_verbs(SITE + page.format(name), [SITE + link.format(name)])
    return site


@pytest.mark.parametrize(
    ("page", "link", "pattern"),
    [
        ("/{}/", "/{}/versao-leve/", "/*/versao-leve"),
        ("/tree/{}", "/autores/{}", "/autores/*"),
        ("/w.php?id={}", "/w.php?id={}&do=mapa", "/*w.php?do=mapa&id"),
        ("/wiki/{}", "/w.php?title={}&antiga=7", "/w.php?antiga&title"),
    ],
)
def test_what_three_pages_add_to_their_names_is_a_verb(page, link, pattern):
    url = SITE + link.format("outro")
    form = taught(page, link).form(url)
    assert (form.pattern, form.has_verb) == (pattern, True)
    assert not taught(page, link, ["um", "um", "dois"]).form(url).has_verb


@pytest.mark.parametrize("link", ["/en/{}", "/pt-br/{}", "/{}?lang=en", "/{}?page=2", "/{}/page/2", "/{}/2024"])
def test_a_translation_or_a_further_page_is_no_view(link):
    form = taught("/{}", link).form(SITE + link.format("outro"))
    assert not (form.has_verb or form.has_query or form.mark)


def test_what_lies_below_a_recurring_folder_is_no_view():
    assert taught("/{}/", "/{}/raw/").form(f"{SITE}/um/raw/dados.txt").mark is None


def test_a_file_at_a_second_version_is_an_old_one():
    site = taught("/log/{}", f"/file/{VERSION}/{{}}")
    first, second = f"{SITE}/file/{VERSION}/outro", f"{SITE}/file/{VERSION[::-1]}/outro"
    assert not site.form(first).is_old_version
    site.learn_place(first)
    assert site.form(second).is_old_version
    assert not site.form(f"{SITE}/file/{VERSION}").is_old_version
    assert not site.form(f"{SITE}/file/tip/outro").is_old_version
    site.learn_place(f"{SITE}/file/tip/outro")
    assert site.form(f"{SITE}/file/default/outro").is_old_version
    assert site.form(f"{SITE}/file/{VERSION}/mais-um").is_old_version


def test_a_page_with_the_doctype_that_xslt_writes_is_judged_like_any_other():
    body = "<p>A biblioteca está aberta todos os dias <a href=/a>menos ao domingo</a>"
    plain, legacy = (
        novelty.learn(Site().keys, read_page(f"<!DOCTYPE html{rest}>{body}"), is_doubted=False)
        for rest in ("", ' SYSTEM "about:legacy-compat"')
    )
    assert legacy == plain
    assert legacy.new_words


def wasted_until_closed(groups, pattern, **options):
    count = 0
    while not groups[pattern].is_closed:
        groups.waste(pattern, "tool", **options)
        count += 1
    return count


def test_patience_depends_on_the_evidence():
    groups = Groups()
    assert wasted_until_closed(groups, "/*?a", is_doubted=False) == PATIENCE
    assert wasted_until_closed(groups, "/*?b", is_doubted=True) == PATIENCE_IF_DOUBTED
    assert wasted_until_closed(groups, "/*?a&c", is_doubted=False) == PATIENCE_IF_NARROWER
    for _ in range(3):
        groups.credit("/*?d", is_fruit=True)
    assert wasted_until_closed(groups, "/*?d", is_doubted=False) == 3 * PATIENCE


def test_a_closed_group_is_probed_and_a_fruit_opens_it():
    groups = Groups()
    wasted_until_closed(groups, "/*?a", is_doubted=True)
    assert [n for n in range(40) if not groups.skips("/*?a")] == [4, 13, 30]
    groups = Groups(json.loads(json.dumps(groups.pack())))
    assert groups.credit("/*?a", is_fruit=True)
    assert not groups.skips("/*?a")
    assert not groups.credit("/*?a", is_fruit=True)


@pytest.mark.parametrize("size", [1, 300, 40_000])
def test_many_keys_are_learnt_at_once(size):
    known, unknown = np.random.default_rng(size).integers(2**64, size=(2, size), dtype=np.uint64)
    keys = Keys()
    assert keys.learn_each(known).all()
    keys = Keys(keys.pack())
    assert keys.holds_each(known).all()
    assert keys.holds_each(unknown).mean() < 0.01


@pytest.mark.parametrize("space", [" ", "\xa0", "\u3000"])
def test_the_same_words_in_another_order_are_a_reordering(space):
    keys = Keys()
    texts = (space.join(words.split()) for words in ("mel cera favo", "favo mel cera", "favo mel cera cera"))
    pages = [novelty.learn(keys, read_page(f"<p>{text}"), is_doubted=False) for text in texts]
    assert [page.is_reordering for page in pages] == [False, True, False]


@pytest.mark.parametrize("digits", ["0123456789", "۰۱۲۳۴۵۶۷۸۹"])
def test_a_timetable_is_new_by_its_times(digits):
    keys, timetable = Keys(), "<p>Lisboa {0}:10 Coimbra {0}:20 Porto {0}:30"
    texts = (timetable.format(hour).translate(str.maketrans("0123456789", digits)) for hour in (8, 9, 9))
    pages = [novelty.learn(keys, read_page(text), is_doubted=False) for text in texts]
    assert [page.has_new_figures for page in pages] == [True, True, False]
