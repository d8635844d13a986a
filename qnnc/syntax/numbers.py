"""Exact numbers, to and from text."""

from __future__ import annotations

import re
from fractions import Fraction

from qnnc.diagnostics import Span
from qnnc.limits import DIGITS

_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?")
_RATIO = re.compile(r"([+-]?\d+)/(0*[1-9]\d*)")
_TOO_LARGE = 10**DIGITS.most


def parse_ratio(text: str, ratios: bool = True) -> tuple[int, int] | None:
    """A numerator and a denominator, not reduced. `ratios` allows the form `1/3`."""
    if match := _DECIMAL.fullmatch(text):
        sign, whole, part, power = match.groups("")
        DIGITS.check(max(len(whole) + len(part), len(power)))
        shift = int(power or 0) - len(part)
        DIGITS.check(max(-shift, len(whole) + len(part) + shift))
        digits = int(sign + whole + part)
        return (digits * 10**shift, 1) if shift >= 0 else (digits, 10**-shift)
    if ratios and (match := _RATIO.fullmatch(text)):
        DIGITS.check(max(len(match[1].lstrip("+-")), len(match[2])))
        return int(match[1]), int(match[2])
    return None


def parse_number(text: str, ratios: bool = True) -> Fraction | None:
    ratio = parse_ratio(text, ratios)
    return Fraction(*ratio) if ratio else None


def check_size(number: Fraction | int, span: Span | None = None) -> None:
    if abs(number.numerator) >= _TOO_LARGE or number.denominator >= _TOO_LARGE:
        raise DIGITS.error(span)


def format_number(number: Fraction | int) -> str:
    """A decimal where one is exact, else `p/q`."""
    places = number.denominator.bit_length()
    scaled, rest = divmod(abs(number.numerator) * 10**places, number.denominator)
    digits = str(scaled).rjust(places + 1, "0")
    text = f"{digits[:-places]}.{digits[-places:]}".rstrip("0").rstrip(".")
    return str(number) if rest or len(text) > DIGITS.most else "-" * (number < 0) + text
