import random
import string

from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.content.shingles import MAX_TEXT, fingerprint, shingles_of


def generated_words(seed, count):
    chance = random.Random(seed)
    return ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(count)]


def distance(first, second):
    one, other = (int(fingerprint(shingles_of(" ".join(words))), 16) for words in (first, second))
    return (one ^ other).bit_count()


def test_case_digits_and_punctuation_do_not_count():
    assert shingles_of("AÇÃO, 12 Москва: fim3!").tolist() == shingles_of("ação москва fim").tolist()


def test_a_text_without_words_has_no_fingerprint():
    assert fingerprint(shingles_of(" 12:30 ")) is None
    assert len(shingles_of("olá")) == 1


def test_fingerprints_are_those_of_earlier_censuses():
    assert fingerprint(shingles_of("Era uma vez um censo da web portuguesa")) == "4b1484f020046484"


def test_near_copies_have_near_fingerprints():
    words = generated_words(1, 1000)
    assert distance(words, [*words, "novo"]) <= 3
    assert distance(words, generated_words(2, 1000)) >= 20


def test_each_bit_is_that_of_the_majority():
    shingles = shingles_of(" ".join(generated_words(3, 1000)))
    hashes = [int.from_bytes(value.to_bytes(8, "little"), "big") for value in shingles.tolist()]
    wanted = sum((2 * sum(value >> bit & 1 for value in hashes) > len(hashes)) << bit for bit in range(64))
    assert fingerprint(shingles) == f"{wanted:016x}"


def test_a_huge_text_is_cut():
    assert len(shingles_of("a " * MAX_TEXT)) == MAX_TEXT // 2 - 2


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("abçж", min_size=1, max_size=3), min_size=3))
def test_hashes_and_runs_of_words_match_one_to_one(words):
    runs, hashes = list(zip(words, words[1:], words[2:], strict=False)), shingles_of(" ".join(words)).tolist()
    assert len(set(runs)) == len(set(hashes)) == len(set(zip(runs, hashes, strict=True)))
