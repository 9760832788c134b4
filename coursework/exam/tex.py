"""Exact numbers, vectors, matrices and tables, written for a problem's text."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import isqrt

Exact = int | Fraction


def num(value: Exact) -> str:
    r"""Return 3 or -\tfrac{1}{2}."""
    if not isinstance(value, int | Fraction):
        raise TypeError(f"Give an int or a Fraction, which print exactly, and not {value!r}.")
    if value.denominator == 1:
        return str(value)
    return rf"{'-' * (value < 0)}\tfrac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def decimal(value: Exact) -> str:
    """Return 0.25, for a number that has at most six decimal places."""
    if 10**6 % value.denominator:
        raise ValueError(f"{value} has no short decimal form. Write it with num.")
    return f"{float(value):.6f}".rstrip("0").rstrip(".")


def decimals(values: Iterable[Exact], between: str = r",\ ") -> str:
    return between.join(map(decimal, values))


def sqrt(value: Exact) -> str:
    r"""Return a square root in its simplest form: 5, 2\sqrt{3} or \tfrac{1}{2}\sqrt{6}."""
    if value < 0:
        raise ValueError(f"{value} has no real square root.")
    whole = value.numerator * value.denominator  # √(p/q) = √(pq)/q
    outside = max((k for k in range(1, isqrt(whole) + 1) if whole % k**2 == 0), default=0)
    surd = "" if whole == outside**2 else rf"\sqrt{{{whole // outside**2}}}"
    return linear((Fraction(outside, value.denominator), surd))


def factor(value: Exact) -> str:
    """Return a number in brackets if it is negative, to stand after a sign."""
    return f"({num(value)})" if value < 0 else num(value)


def signed(value: Exact) -> str:
    """Return +1 or -1."""
    return "+" * (value > 0) + num(value)


def vec(values: Iterable[Exact]) -> str:
    return "(" + ", ".join(map(num, values)) + ")"


def matrix(rows: Iterable[Iterable[Exact]]) -> str:
    body = r" \\ ".join(" & ".join(map(num, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def linear(*terms: tuple[Exact, str]) -> str:
    """Return a sum such as 2x - y + 1, from its coefficients and their symbols."""
    text = ""
    for coefficient, symbol in terms:
        if coefficient:
            size = "" if abs(coefficient) == 1 and symbol else num(coefficient).lstrip("-")
            text += f" {'-' if coefficient < 0 else '+'} {size}{symbol}"
    return text.removeprefix(" + ").strip() or "0"


def rows(entries: Mapping[str, Iterable[Exact | str]]) -> str:
    """Return a Markdown table with a row for each heading. Everything in it is mathematics."""
    cells = [
        [heading, *(entry if isinstance(entry, str) else num(entry) for entry in row)]
        for heading, row in entries.items()
    ]
    first, *rest = ("| " + " | ".join(f"${cell}$" for cell in row) + " |" for row in cells)
    return "\n".join(["", first, "|---" * len(cells[0]) + "|", *rest, ""])
