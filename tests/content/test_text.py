import itertools

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from netcensus.content.text import compare, read_text, steady_numbers, text_digest
from netcensus.content.words import count_words


def changes(*versions):
    """Whether each revisit sees a change."""
    runs, seen = {}, []
    for before, after in itertools.pairwise(read_text(f"Bem-vindo à loja. {each}. Fim") for each in versions):
        changed, runs = compare(before, after, runs, len(seen))
        seen.append(changed)
    return seen


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("São 23:59:58", "São  00:00:03"),
        ("São 9h59", "São 10h00"),
        ("Atualizado em 31/12/2025 às 23:59", "Atualizado em 01/01/2026 às 00:00"),
        ("Gerada 2026-03-31T23:59:59+01:00", "Gerada 2026-04-01T00:00:02+01:00"),
        ("Hoje 31-Mar-2026", "Hoje 01-Abr-2026"),
        ("Hoje 31.03.2026", "Hoje 01.04.2026"),
        ("Hoje é sábado, 31 de dezembro de 2025", "Hoje é domingo, 1 de janeiro de 2026"),
        ("Mon Mar 31 11:59 PM", "Tue Apr 1 12:00 AM"),
        ("Tue, 31 Mar 2026 23:59:59 GMT", "Wed, 01 Apr 2026 00:00:01 GMT"),
        ("Tuesday, March 31st, 2026", "Wednesday, April 1st, 2026"),
        ("It is 1774999999.25", "It is 1775000003.5"),
        ("há 59 minutos", "há uma hora"),
        ("Posted just now", "Posted 2 minutes ago"),
        ("Visitante 999", "Visitante 1\u00a0000"),
        ("É o visitante n.º 41", "É o visitante n.º 42"),
        ("You are visitor number 41", "You are visitor number 42"),
        ("Visitas:000123", "Visitas:000124"),
        ("1 view", "1,204 views"),
        ("Lido 9 vezes", "Lido 10 vezes"),
        ("Generated in 0.031 seconds, 14 queries", "Generated in 0.2 seconds, 9 queries"),
        ("Ref 9f8a-77c1-beef", "Ref aaaa-b2cd-0000"),
        ("Ref deadbeefcafe", "Ref kQzXbWmPaLrTnVcY"),
        ("Ref dGhpcyBpcyBh+/9w==", "Ref YW5vdGhlciBvbmU3="),
        ("Token: qwhzkd", "Token: 81723"),
    ],
)
def test_clocks_counters_and_tokens_are_no_change(before, after):
    assert changes(before, after) == [False]
    assert text_digest(before) == text_digest(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("aberto", "fechado"),
        ("a b", "b a"),
        ("ao sábado", "ao domingo"),
        ("10,50 €", "12,50 €"),
        ("EUR 1 200", "EUR 1 300"),
        ("3%", "4%"),
        ("Preço: 10", "Preço: 12"),
        ("Há 3 vagas", "Há 2 vagas"),
        ("Benfica 1-0 Porto", "Benfica 1-1 Porto"),
        ("Telefone 210 000 001", "Telefone 210 000 002"),
        ("Entrega em 3 dias", "Entrega em 5 dias"),
        ("Versão 1.2.3", "Versão 1.2.4"),
        ("Aberto das 9:00 às 18:00", "Aberto das 9:00 às 19:00"),
        ("Prazo: 15 de março", "Prazo: 15 de abril"),
        ("Deadline 2026-03-15", "Deadline 2026-03-22"),
    ],
)
def test_one_word_or_number_in_a_long_text_is_a_change(before, after):
    long = "muito texto igual " * 500
    assert changes(f"{long}{before} {long}", f"{long}{after} {long}") == [True]
    assert text_digest(before) != text_digest(after)


def test_a_counter_without_a_label_is_learnt_and_hides_no_other_number():
    versions = [f"Zähler {tick} und noch freie Plätze {9 if tick < 4 else 8}" for tick in range(6)]
    assert changes(*versions) == [True, False, False, True, False]


def test_a_price_counts_however_often_it_changes():
    assert all(changes(*(f"{price} €" for price in range(9))))


def test_a_figure_that_has_rested_counts_three_times_in_a_row():
    assert changes(*(f"Vagas {n}" for n in (9, 9, 9, 9, 8, 7, 6, 5, 5, 4)))[3:] == [True] * 3 + [False, False, True]


def test_what_is_kept_of_a_table_stays_small():
    assert len(read_text(" ".join(f"linha {n}" for n in range(5000))).figures) == 256


def test_steady_numbers_are_the_prices_and_figures_in_order():
    text = "Lote 7, por 1 200,50 €, com 85 m de área. Visitas: 41. Página gerada em Lisboa às 23:59:58"
    assert steady_numbers(text) == ["7", "1200,50", "85"]


@pytest.mark.parametrize("text", ["", "\ud800", "€", "-", "há", "1 000", "\0", "token", "1:"])
def test_any_text_has_a_digest(text):
    assert text_digest(text) != text_digest(f"{text} and more words")


def test_white_space_is_no_change_but_where_a_number_is_divided_is():
    assert text_digest("Um  texto\n\tcom\u00a0espaços — 12") == text_digest(" Um texto com espaços 12\n")
    assert len({text_digest(f"Lote {number}") for number in ("1,250", "12,50", "1 25 0", "12 5 0")}) == 4


@given(st.text(st.sampled_from("a1é \t\n\x1c\x85\xa0\u2003\u200b\u3000\u3001\U0001f600\ud800")))
@seed(1)
def test_words_are_counted_as_python_splits_them(text):
    assert count_words(text) == len(text.split())
