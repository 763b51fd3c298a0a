"""The shapes of personal data, and the checksums that tell them from other numbers.

Every repeat is bounded, or is entered only at the start of a run, so the work is linear.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from playground.guards.keys import find_keys
from playground.text.matching import Cut, fold

KINDS = {
    "[EMAIL]": "an e-mail address",
    "[PHONE]": "a phone number",
    "[CARD]": "a card number",
    "[IBAN]": "a bank account number",
    "[NATIONAL_ID]": "a national id",
    "[IP_ADDRESS]": "an IP address",
    "[SECRET]": "a key or password",
}

_START = r"(?<![\w+$£€¥])(?<!\d[.-])"
_END = r"(?!\w|[.-]\d)"
_IS = r"(?:[\s:=\"'#.]|number|num|no\b|is\b|me\b|us\b|at\b|on\b|号码|号|是|为){0,12}"
_LETTER = r"\wÀ-ɏ"
_SOMETHING_ELSE = re.compile(
    r"(?:(?<![a-z])(?:order|invoice|tracking|ticket|serial|reference|ref|sku|isbn|imei|part|version|build"
    r"|firmware|release|section|v)|订单|单号|发票|编号|版本)"
    r"(?:[ :=\"'#_]|number|no\.?|id|is|号|是|为){0,8}\Z",
    re.IGNORECASE,
)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_card(text: str) -> bool:
    digits = [int(digit) for digit in reversed(_digits(text))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_iban(text: str) -> bool:
    text = text.replace(" ", "")
    return 15 <= len(text) <= 34 and int("".join(str(int(c, 36)) for c in text[4:] + text[:4])) % 97 == 1


def _is_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified or address.is_reserved)


def _has_digits(least: int, most: int) -> Callable[[str], bool]:
    date = re.compile(r"\d{4}[-.]\d\d?[-.]\d\d?\b|\d\d?[-.]\d\d?[-.](?:19|20)\d\d\b")
    return lambda text: least <= len(_digits(text)) <= most and not date.match(text)


@dataclass(frozen=True, slots=True)
class _Shape:
    stand_in: str
    pattern: str
    """If it has a group, that is the data, and the rest is a cue such as "my passport is"."""
    holds: Callable[[str], bool] = bool
    ambiguous: bool = False
    """A word before it such as "order" or "version" shows that it is something else."""


_SHAPES = (
    _Shape(
        "[EMAIL]",
        rf"(?<![{_LETTER}%+])(?!git@)[{_LETTER}][{_LETTER}.%+'-]{{0,63}}+@(?!\dx\.)"
        rf"(?:[{_LETTER}-]{{1,63}}+\.){{1,8}}[a-z]{{2,24}}\b",
    ),
    _Shape(
        "[SECRET]",
        r"(?:(?:password|passwd|api[ _-]?key|secret(?:[ _-]?(?:access_)?key)?"
        r"|(?:access|auth)[ _-]?token|密码)"
        r"[\"']? ?(?:[:=]|is:? |是|为) ?[\"']?|\bbearer )([\w!@#$%^&*+/=~.-]{5,200}[\w!@#$%^&*+/=~])",
        lambda text: bool(_digits(text)),
    ),
    _Shape(
        "[NATIONAL_ID]",
        _START + r"[1-8]\d{5} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01]) ?\d{3}[\dx]" + _END,
        ambiguous=True,
    ),
    _Shape("[NATIONAL_ID]", _START + r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}" + _END, ambiguous=True),
    _Shape("[NATIONAL_ID]", r"\b(?-i:[A-Z]{2}(?: ?\d\d){3} ?[A-D])\b", ambiguous=True),
    _Shape(
        "[NATIONAL_ID]",
        r"(?:(?<![a-z])(?:ssn|social security|passport|national (?:id|insurance)|driv(?:er'?s|ing) licen[cs]e"
        rf"|aadhaar|dni|tax id)|身份证|护照){_IS}([a-z]{{0,3}}\d(?:[ -]?\d){{5,17}}[a-z]?)\b",
        _has_digits(6, 18),
    ),
    _Shape("[CARD]", _START + r"(?:[2-6]\d{12,18}|3\d{3}[ -]\d{6}[ -]\d{4,5})" + _END, _is_card, True),
    _Shape("[CARD]", _START + r"[2-6]\d{3}(?:[ .-]\d{4}){3}(?:[ -]\d{3})?" + _END, _is_card),
    _Shape("[IBAN]", r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?\b", _is_iban),
    _Shape("[IP_ADDRESS]", _START + r"\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)", _is_address, True),
    _Shape("[IP_ADDRESS]", r"(?<![\w:])[\da-f]{4}:(?:[\da-f]{0,4}:){1,6}[\da-f]{1,4}\b", _is_address),
    _Shape("[PHONE]", r"(?<![\w+])\+[1-9](?:[ .-]?\(\d{1,4}\)|[ .-]?\d){6,14}(?!\w)", _has_digits(9, 15)),
    _Shape(
        "[PHONE]",
        _START + r"(?:(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[ .-]\d{4}|[2-9]\d\d \d{3} \d{4}"
        r"|(?:86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|07\d{9})" + _END,
        ambiguous=True,
    ),
    _Shape(
        "[PHONE]",
        _START + r"(?<!\d )(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ .-])\d{2,8}(?:[ .-]\d{2,4}){0,3}" + _END,
        _has_digits(10, 12),
        ambiguous=True,
    ),
    _Shape(
        "[PHONE]",
        r"(?:(?<![a-z])(?:(?:tele)?phone|tel|mobile|cell|fax|whatsapp|call|(?:text|reach|ring) (?:me|us)"
        rf"|my number)|电话|手机|致电){_IS}(\(?\d(?:[ .()-]{{0,2}}\d){{6,14}})(?!\w)",
        _has_digits(7, 15),
    ),
)
_COULD_HOLD_DATA = re.compile(r"[\d@_-]|AIza|A[KS]IA|eyJ")


def find(text: str) -> Iterator[Cut]:
    text = fold(text)
    if not _COULD_HOLD_DATA.search(text):
        return
    for start, stop, _ in find_keys(text):
        yield start, stop, "[SECRET]"
    for shape in _SHAPES:
        for found in _compiled(shape.pattern).finditer(text):
            start, stop = found.span(found.lastindex or 0)
            if shape.ambiguous and _SOMETHING_ELSE.search(text, max(0, start - 30), start):
                continue
            # A number in groups may have swallowed what follows it, such as a card's security code.
            while stop > start and not shape.holds(text[start:stop]):
                stop = text.rfind(" ", start + 15, stop)
            if stop > start:
                yield start, stop, shape.stand_in


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a Chinese character next to a number counts as a word boundary.
    return re.compile(pattern, re.ASCII | re.IGNORECASE)
