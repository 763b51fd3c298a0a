"""Finding personal data, and taking it out. phonenumbers and python-stdnum say which matches are real.

Every repeat is bounded, or is entered only at the start of a run, so the work is linear.
The libraries are imported when the first candidate is found.
"""

import ipaddress
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import TypeVar

from playground.core.extra import Extra
from playground.core.media import Media
from playground.core.message import Attachment, Message, Part, Text, ToolCall, ToolResult
from playground.text.decoding import is_json
from playground.text.matching import Cut, cut_out, find_in_plain
from playground.text.secrets import find_secrets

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
_REGIONS = ("US", "CN", "GB", "FR", "DE", "AU", "IN", "JP", "KR", "NL", "IT", "ZA")
"""Where a number without a country code may be from. Past the first two, it starts with 0."""
_DATE = re.compile(r"\d{4}[-.]\d\d?[-.]\d\d?\b|\d\d?[-.]\d\d?[-.](?:19|20)\d\d\b")
_NOT_A_PARCEL = r"(?<!tracking number )(?<!tracking number: )(?<![递运]单号)(?<![递运]单号[:是 ])"
_SOMETHING_ELSE = re.compile(
    r"(?:(?<![a-z])(?:order|invoice|tracking|ticket|serial|reference|ref|sku|isbn|imei|part|version|build"
    r"|firmware|release|section|v)|订单|单号|发票|编号|版本)"
    r"(?:[ :=\"'#_]|number|no\.?|id|is|号|是|为){0,8}\Z",
    re.IGNORECASE,
)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _valid(standard: str, **options: bool) -> Callable[[str], bool]:
    return lambda text: import_module(f"stdnum.{standard}").is_valid(re.sub(r"[ .-]", "", text), **options)


@lru_cache(maxsize=4096)
def _is_phone(text: str, *, assigned: bool = True) -> bool:
    """Whether it has a country code, or is written as in one of _REGIONS and is in use there."""
    groups = re.findall(r"\d+", text)
    if not _has_digits(9 if text[0] == "+" else 10, 15)(text) or (text[0] != "+" and len(groups) > 5):
        return False
    import phonenumbers as phones

    for region in _REGIONS if groups[0][0] == "0" else _REGIONS[:2]:
        try:
            number = phones.parse(text, region)
        except phones.NumberParseException:
            continue
        if text[0] == "+":
            return phones.is_possible_number(number)
        if not (phones.is_valid_number if assigned else phones.is_possible_number)(number):
            continue
        usual = re.findall(r"\d+", phones.format_number(number, phones.PhoneNumberFormat.NATIONAL))
        code = str(number.country_code)
        own = groups[1:] if groups[0] == code else groups
        # After a 0, people agree on where the area code ends and on little else.
        is_grouped = (
            len(own) == 1 or own == usual or (own[0] == usual[0] and (own[0][0] == "0" or len(own) == 2))
        )
        if is_grouped and "".join(own) in ("".join(usual), code + "".join(usual)):
            return True
    return False


def _is_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return not (address.is_loopback or address.is_unspecified or address.is_reserved)


def _has_digits(least: int, most: int) -> Callable[[str], bool]:
    return lambda text: least <= len(_digits(text)) <= most and not _DATE.match(text)


@dataclass(frozen=True, slots=True)
class _Shape:
    stand_in: str
    pattern: str
    """If it has a group, that is the data, and the rest is a cue such as "my passport is"."""
    holds: Callable[[str], bool] = bool
    ambiguous: bool = False
    """Nothing proves it real, so a word before it such as "order" shows that it is something else."""


_SHAPES = (
    _Shape(
        "[EMAIL]",
        rf"(?<![{_LETTER}%+])(?!git@)[{_LETTER}][{_LETTER}.%+'-]{{0,63}}+@(?!\dx\.)"
        rf"(?:[{_LETTER}-]{{1,63}}+\.){{1,8}}[a-z]{{2,24}}\b",
    ),
    _Shape("[NATIONAL_ID]", _START + r"\d{6} ?\d{8} ?\d{3}[\dx]" + _END, _valid("cn.ric")),
    _Shape("[NATIONAL_ID]", _START + r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}" + _END, ambiguous=True),
    _Shape("[NATIONAL_ID]", r"\b(?-i:[A-Z]{2}(?: ?\d\d){3} ?[A-D])\b", ambiguous=True),
    _Shape(
        "[NATIONAL_ID]",
        r"(?:(?<![a-z])(?:ssn|social security|passport|national (?:id|insurance)|driv(?:er'?s|ing) licen[cs]e"
        rf"|aadhaar|dni|tax id)|身份证|护照){_IS}([a-z]{{0,3}}\d(?:[ -]?\d){{5,17}}[a-z]?)\b",
        _has_digits(6, 18),
    ),
    _Shape("[CARD]", _START + r"(?:[2-6]\d{12,18}|3\d{3}[ -]\d{6}[ -]\d{4,5})" + _END, _valid("luhn")),
    _Shape("[CARD]", _START + r"[2-6]\d{3}(?:[ .-]\d{4}){3}(?:[ -]\d{3})?" + _END, _valid("luhn")),
    _Shape(
        "[IBAN]",
        r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?\b",
        _valid("iban", check_country=False),
    ),
    _Shape("[IP_ADDRESS]", _START + r"\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)", _is_address, True),
    _Shape("[IP_ADDRESS]", r"(?<![\w:])[\da-f]{4}:(?:[\da-f]{0,4}:){1,6}[\da-f]{1,4}\b", _is_address),
    # Looking ahead tries every start, since a number may follow another: "room 12 415-555-0132".
    _Shape(
        "[PHONE]",
        rf"{_START}(?=((?:\+|\((?=\d{{1,5}}\)))?\d(?:[ .()-]{{0,2}}\d){{8,15}}){_END}){_NOT_A_PARCEL}",
        _is_phone,
    ),
    _Shape("[PHONE]", _START + r"(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[ .-]\d{4}" + _END, ambiguous=True),
    _Shape(
        "[PHONE]", _START + r"(?<!\d )0[1-9](?:[ -]?\d){8,9}" + _END, partial(_is_phone, assigned=False), True
    ),
    _Shape(
        "[PHONE]",
        r"(?:(?<![a-z])(?:(?:tele)?phone|tel|mobile|cell|fax|whatsapp|call|(?:text|reach|ring) (?:me|us)"
        rf"|my number)|电话|手机|致电){_IS}(\(?\d(?:[ .()-]{{0,2}}\d){{6,14}})(?!\w)",
        _has_digits(7, 15),
    ),
)
_COULD_HOLD_DATA = re.compile(r"[\d@]")


def find_personal_data(text: str) -> list[Cut]:
    """The start and stop of each piece, and its stand-in from KINDS. They may overlap."""
    return [(start, stop, "[SECRET]") for start, stop, _ in find_secrets(text)] + find_details(text)


def find_details(text: str) -> list[Cut]:
    """The personal data that is not a key or password."""
    return find_in_plain(text, _find)


def _find(text: str) -> Iterator[Cut]:
    for shape in _SHAPES if _COULD_HOLD_DATA.search(text) else ():
        for found in _compiled(shape.pattern).finditer(text):
            start, stop = found.span(found.lastindex or 0)
            if shape.ambiguous and _SOMETHING_ELSE.search(text, max(0, start - 30), start):
                continue
            # A number in groups may have swallowed what follows it, such as a card's security code.
            while stop > start and not shape.holds(text[start:stop]):
                stop = text.rfind(" ", start + (10 if shape.stand_in == "[PHONE]" else 15), stop)
            if stop > start:
                yield start, stop, shape.stand_in


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a Chinese character next to a number counts as a word boundary.
    return re.compile(pattern, re.ASCII | re.IGNORECASE)


_JSON_VALUE = re.compile(r'("(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*+)(\s*+:)?')
Holder = TypeVar("Holder", Message, Text, ToolCall, ToolResult, Media)
_PASSES = 4
_SHORTEST = len("a@b.co")


def redact(text: str) -> str:
    """Puts a stand-in such as [EMAIL] for each piece of personal data. JSON stays valid JSON."""
    return _redact_json(text) if is_json(text) else _redact_text(text)


def redact_message(message: Message) -> Message:
    """The same object if it holds no personal data."""
    # Kept on the message, as its cached properties are, so that the memo lives exactly as long.
    memo = vars(message)
    if "_redacted" not in memo:
        parts = tuple(_redact_parts(message))
        clean = _without_personal_keys(replace(message, parts=parts, name=redact(message.name)))
        memo["_redacted"] = None if clean == message and _extras(clean) == _extras(message) else clean
    return memo["_redacted"] or message


def _extras(message: Message) -> list[Extra | None]:
    """Equality leaves these out."""
    return [getattr(each, "extra", None) for each in (message, *message.parts)]


def _without_personal_keys(holder: Holder) -> Holder:
    """A protocol's other keys are sent too, and some quote text, as a citation does."""
    if holder.extra is None or redact(holder.extra.data) == holder.extra.data:
        return holder
    return replace(holder, extra=replace(holder.extra, data="{}"))


def _redact_parts(message: Message) -> Iterator[Part]:
    for part in message.parts:
        if isinstance(part, Text):
            yield _without_personal_keys(replace(part, text=redact(part.text)))
        elif isinstance(part, ToolCall):
            yield _without_personal_keys(replace(part, arguments=redact(part.arguments)))
        elif isinstance(part, ToolResult):
            yield _without_personal_keys(replace(part, content=redact(part.content)))
        elif isinstance(part, Media):
            yield _without_personal_keys(replace(part, name=redact(part.name)))
        elif isinstance(part, Attachment):
            yield replace(part, name=redact(part.name))
        elif redact(part.data) == part.data:  # Signed provider state cannot be edited, only left out.
            yield part


def _redact_text(text: str, cue: str = "") -> str:
    """`cue` is read as if it stood before the text, as a JSON key stands before its value."""
    if len(text) < _SHORTEST:
        return text
    # Taking one piece out can lay bare the edge of the next.
    for _ in range(_PASSES):
        found = find_personal_data(cue + text)
        cuts = [(max(a - len(cue), 0), b - len(cue), stand_in) for a, b, stand_in in found if b > len(cue)]
        if not cuts:
            break
        text = cut_out(text, cuts)
    return text


def _redact_json(text: str) -> str:
    """Value by value, so that escapes hide nothing, the layout is kept, and a number becomes a string."""
    key = ""

    def clean(found: re.Match[str]) -> str:
        nonlocal key
        written, colon = found[1], found[2] or ""
        value = json.loads(written) if written.startswith('"') else written
        redacted = _redact_text(value, "" if colon else key)
        if colon:
            key = value[-30:].replace("_", " ") + ': "'
        return found[0] if redacted == value else json.dumps(redacted, ensure_ascii=False) + colon

    return _JSON_VALUE.sub(clean, text)
