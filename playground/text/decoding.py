"""Bytes to text, and what is wrong with a piece of JSON, in words that name the line."""

import json

from playground.core.errors import InputError

_PLAINER = {
    "Invalid control character at": "a string lacks its closing quote, or holds a raw line break or tab",
    "Unterminated string starting at": "a string is never closed",
}


def decode_text(data: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32. Older encodings cannot be told apart safely, so they are refused."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line:,} is not UTF-8 text. If this is a text file, save it with the UTF-8 encoding "
            '("CSV UTF-8" in a spreadsheet).'
        ) from None
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(
            f"Line {line:,} holds NUL bytes, so this is not text or it mixes encodings, as PowerShell's >> "
            "does when it adds UTF-16 to UTF-8. Write the whole file in UTF-8."
        )
    return text


def json_fault(error: json.JSONDecodeError, first_line: int = 1) -> str:
    """Such as "line 3, column 14: a string is never closed"."""
    cause = _PLAINER.get(error.msg, error.msg.lower())
    return f"line {first_line + error.lineno - 1:,}, column {error.colno:,}: {cause}"


def is_json(text: str) -> bool:
    """Whether it is a JSON object or array."""
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
