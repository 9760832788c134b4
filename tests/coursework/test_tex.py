"""Numbers as a problem's text shows them."""

from fractions import Fraction

import pytest

from coursework.exam.tex import decimals, sqrt


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (0, "0"),
        (1, "1"),
        (25, "5"),
        (6, r"\sqrt{6}"),
        (72, r"6\sqrt{2}"),
        (Fraction(9, 4), r"\tfrac{3}{2}"),
        (Fraction(3, 2), r"\tfrac{1}{2}\sqrt{6}"),
    ],
)
def test_a_square_root_is_in_its_simplest_form(value, written):
    assert sqrt(value) == written


def test_a_negative_number_has_no_root():
    with pytest.raises(ValueError, match="-4 has no real square root"):
        sqrt(-4)


def test_decimals_make_a_list_or_a_sum():
    assert decimals([Fraction(1, 4), 10]) == r"0.25,\ 10"
    assert decimals([Fraction(1, 4), 10], " + ") == "0.25 + 10"
