"""Finds keys, tokens and passwords in a text, and hides them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.guards import find_keys, is_placeholder

MASK = "[secret removed]"

_LABELS = (
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "key",
    "token",
    "bearer",
    "密码",
    "密钥",
    "口令",
)
_LABELLED = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|pwd|密码|口令)|secret(?:[ _-]?(?:access[ _-]?)?key)?|密钥"
    r"|(?:api|access|private|licen[cs]e)[ _-]?key|(?<![a-z])(?:api|access|auth|bot|refresh)?_?token)"
    r"(?:(?: (?:for|to|of)(?: [\w.-]{1,30}){1,3})? is:? |\\?[\"']? {0,3}[:=：是为] {0,3})\\?[\"'`]?"
    r"(?P<value>[!#-&(-+\--:<-\[\]-_a-~]{6,200}+)|bearer (?P<bearer>[\w.~+/=-]{16,})",
    re.ASCII | re.IGNORECASE,
)
_DESCRIBES = re.compile(
    r"(?:ed|ng|ive|ble|al|[ea]nt|[oa]ry|ous|ect|id|ly|own|ure|ate|ic|ple|ret|que|ex|en|ean"
    r"|ful|less|ough|word)$",
    re.IGNORECASE,
)
"""The endings of words that say something of a password ("is required") rather than what it is."""


@dataclass(frozen=True, slots=True, order=True)
class Secret:
    start: int
    stop: int
    kind: str


def find_secrets(text: str) -> tuple[Secret, ...]:
    """In order, and never overlapping."""
    found: list[Secret] = []
    for secret in sorted(_candidates(text)):
        if found and secret.start < found[-1].stop:
            found[-1] = Secret(found[-1].start, max(found[-1].stop, secret.stop), found[-1].kind)
        else:
            found.append(secret)
    return tuple(found)


def mask_secrets(text: str) -> str:
    return masked(text, find_secrets(text), 0, len(text))


def masked(text: str, secrets: tuple[Secret, ...], start: int, stop: int) -> str:
    """`text[start:stop]`, with no part of any of the secrets that were found in the whole."""
    kept = []
    for secret in secrets:
        if secret.start < stop and secret.stop > start:
            kept += [text[start : max(start, secret.start)], MASK]
            start = secret.stop
    return "".join([*kept, text[start:stop]])


def _candidates(text: str) -> Iterator[Secret]:
    yield from (Secret(*key) for key in find_keys(text))
    lowered = text.lower()
    for found in _LABELLED.finditer(text) if any(label in lowered for label in _LABELS) else ():
        group = "bearer" if found["bearer"] else "value"
        value = found[group].rstrip(".)}]?:")
        quoted = text[found.start(group) - 1] in "\"'"
        has_digit = any(map(str.isdigit, value))
        if found["password"]:
            is_secret = has_digit or bool(re.search(r"[!@#$%^&*].", value)) or (quoted and value.isalnum())
            ends_sentence = text[found.start(group) + len(value) :][:1] in ("", ".", "\n")
            is_secret |= ends_sentence and value.isalpha() and not _DESCRIBES.search(value)
        else:
            is_secret = has_digit and len(value) >= 12 and any(map(str.isalpha, value))
        if is_secret and len(value) >= 6 and not is_placeholder(value):
            kind = "a password" if found["password"] else "an API key or token"
            yield Secret(found.start(group), found.start(group) + len(value), kind)
