"""The comparison of scripts/oracle."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.oracle.comparison import Piece, differences

RULE = "tenants of the upper floors may keep no pets and pay 40 € for each key"


@pytest.mark.parametrize(
    ("told", "cause", "words"),
    [
        (RULE.replace("no ", ""), "missed: p", "no"),
        (RULE.replace("€", ""), "missed symbol: p", "€"),
        (RULE.replace("may", "may now"), "added: p", "now"),
        (RULE.replace("pay", "never pay"), "added: hidden span", "never"),
        (RULE.replace("no pets", "nopets"), "fused: p", "no pets"),
        (RULE.replace("upper", "up per"), "split: p", "upper"),
        ("each key " + RULE.removesuffix("each key"), "out of order: p", "each key"),
    ],
)
def test_each_kind_of_difference_is_named(told, cause, words):
    found = differences([Piece(RULE, "p"), Piece("never", "span", "hidden")], told)
    assert [(it.cause, " ".join(it.words)) for it in found] == [(cause, words)]


def test_case_punctuation_and_optional_words_make_no_difference():
    pieces = [Piece("A fox, "), Piece("in snow", state="optional"), Piece("ﬁ"), Piece("nally.")]
    assert differences(pieces, "a fox finally") == differences(pieces, "A fox (in snow) finally") == []


@given(st.lists(st.sampled_from("abcdef")), st.lists(st.sampled_from("abcdef")))
def test_no_lost_word_goes_unnoticed(shown, told):
    found = differences([Piece(" ".join(shown))], " ".join(told))
    assert set(shown) - set(told) <= {word for it in found for word in it.words}
    assert bool(found) == (shown != told)
