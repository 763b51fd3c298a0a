"""A curl command that holds a request body. Only that and the name of a Gemini model are kept.

Errors give places and never quote the command, since its headers or URL may hold a key.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from playground.core.errors import InputError
from playground.transcripts.decoding import json_value, unix_lines
from playground.transcripts.formats import request
from playground.transcripts.limits import check_depth
from playground.transcripts.transcript import Candidate, TextFormat, Transcript


class Word(NamedTuple):
    text: str
    line: int


_POSIX = re.compile(
    r"""(?P<gap>\s++(?:\#[^\n]*+)?|\A\#[^\n]*+|\\[ \t]*+\n(?=\s))
    |(?P<joined>\\[ \t]*+\n)
    |'(?P<plain>[^']*+)'
    |\$'(?P<ansi>(?:[^'\\]++|\\.)*+)'
    |"(?P<double>(?:[^"\\]++|\\.)*+)"
    |\\(?P<escaped>.)
    |(?P<bare>[^\s'"\\$]++|\$|\\)""",
    re.VERBOSE | re.DOTALL,
)
_WINDOWS = re.compile(
    r"""(?P<gap>\s++)
    |"(?P<windows>(?:[^"\\]++|\\\\|\\"|\\|"")*+)"
    |(?P<bare>[^\s"]++)""",
    re.VERBOSE,
)
_POWERSHELL = re.compile(
    r"""(?P<gap>\s++|`[ \t]*+\n)
    |@['"]\n(?P<plain>.*?)(?:\n['"]@|\Z)
    |'(?P<doubled>(?:[^']++|'')*+)'
    |"(?P<ticked>(?:[^"`]++|`.|"")*+)"
    |(?P<bare>[^\s'"`@]++|[`@])""",
    re.VERBOSE | re.DOTALL,
)
_ANSI_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|([0-7]{1,3})|([nrt\\'\"]))")
_HERE_DOCUMENT = re.compile(r"""<<-?[ ]*+(['"\\]?)(\w++)['"]?""")


def _ansi(found: re.Match[str]) -> str:
    if digits := found[1] or found[2]:
        return chr(int(digits, 16))
    return chr(int(found[3], 8)) if found[3] else {"n": "\n", "r": "\r", "t": "\t"}.get(found[4], found[4])


def _windows(text: str) -> str:
    """Backslashes are halved only before a quote."""
    return re.sub(r'(\\++)("?)|""', _windows_escape, text)


def _windows_escape(found: re.Match[str]) -> str:
    if found[1] is None:
        return '"'
    return found[1][: len(found[1]) // 2] + '"' if found[2] else found[1]


_UNQUOTE: dict[str, Callable[[str], str]] = {
    "joined": lambda text: "",
    "ansi": lambda text: _ANSI_ESCAPE.sub(_ansi, text),
    "double": lambda text: re.sub(r'\\(?:([$`"\\])|\n)', r"\1", text),
    "windows": _windows,
    "doubled": lambda text: text.replace("''", "'"),
    "ticked": lambda text: re.sub(r'`(.)|"(")', r"\1\2", text),
}


def _words(pattern: re.Pattern[str], command: str) -> list[Word]:
    words: list[tuple[list[str], int]] = []
    at, line, in_word = 0, 1, False
    while at < len(command):
        found = pattern.match(command, at)
        if not found:
            raise InputError(
                f"The command has a quote at line {line:,} that is never closed. "
                "Inside single quotes, write an apostrophe as '\\''."
            )
        kind = found.lastgroup or ""
        if kind != "gap":
            if not in_word:
                words.append(([], line))
            words[-1][0].append(_UNQUOTE.get(kind, str)(found[kind]))
        at, line, in_word = found.end(), line + found[0].count("\n"), kind != "gap"
    return [Word("".join(pieces), start) for pieces, start in words]


def posix_words(command: str) -> list[Word]:
    return _words(_POSIX, command)


def cmd_words(command: str) -> list[Word]:
    """A browser's "Copy as cURL (cmd)" escapes even the quotes with carets. People use them only to go on."""
    if re.search(r'\s\^"', command):
        bare = re.sub(r"\^(?:\n\n?|(.))", lambda found: found[1] or "\n", command)
        return posix_words(bare)  # It doubles every backslash, as for a POSIX shell's double quotes.
    return _words(_WINDOWS, re.sub(r"\^[ \t]*+\n", "\n", command))


def powershell_words(command: str) -> list[Word]:
    return _words(_POWERSHELL, command)


def old_powershell_words(command: str) -> list[Word]:
    """Before 7.3, PowerShell left a program to unescape its quotes, as cmd.exe does."""
    return [Word(_windows(word.text), word.line) for word in powershell_words(command)]


def split_here_document(command: str) -> tuple[str, Word | None]:
    """The command without its `<<EOF` document, and that document."""
    opening = _HERE_DOCUMENT.search(command)
    if not opening:
        return command, None
    lines = command.split("\n")
    first = command.count("\n", 0, opening.start())
    while first + 1 < len(lines) and lines[first].endswith("\\"):
        first += 1
    last = next((at for at in range(first + 1, len(lines)) if lines[at].strip() == opening[2]), None)
    if last is None:
        return command, None
    text = "\n".join(lines[first + 1 : last])
    lines[first + 1 : last + 1] = [""] * (last - first)
    return "\n".join(lines), Word(
        text if opening[1] else re.sub(r"\\(?:([$`\\])|\n)", r"\1", text), first + 2
    )


_OPENING = re.compile(
    r"""(?:(?:PS )?(?:[A-Z]:[^>]*)?[$%>!][ ]?)?
    (?:curl(?:\.exe)?[ ]+(?:[-'"^`\\$]|\S*[/:]) | (?:echo|printf)[ ]+['"%-] | cat[ ]*<<)""",
    re.IGNORECASE | re.VERBOSE,
)
_DATA = re.compile(r"(?:--data(?:-raw|-binary|-ascii)?|--json)(?:=|$)|-[sSLNvik]*d")
_LOOKS_LIKE_CMD = re.compile(r'\^[ \t]*\n|\s\^"|curl\.exe|%[A-Z_]{4,}%')
_LOOKS_LIKE_POWERSHELL = re.compile(r" `[ \t]*\n|\$env:")
_GEMINI_MODEL = re.compile(r"[^\s?{]*/models/([\w.-]++):(?:stream)?generateContent", re.IGNORECASE)

Split = Callable[[str], list[Word]]


def _read(text: str) -> Iterator[Candidate]:
    yield Candidate("curl", lambda: _transcript(unix_lines(text)))


def _transcript(command: str) -> Transcript:
    command, document = split_here_document(command)
    errors = []
    for split in _shells(command):
        try:
            words = split(command)
            body = _body(words, document)
        except InputError as error:
            errors.append(error)
        else:
            return _request(body, words)
    raise errors[0]


def _request(body: dict[str, Any], words: list[Word]) -> Transcript:
    shape = next((each for each in request.FORMATS if each.recognises(body)), None)
    if shape is None:
        raise InputError('The body of this curl command has no "messages", "contents" or "input".')
    transcript = shape.read(body)
    in_url = (found[1] for word in words if (found := _GEMINI_MODEL.match(word.text)))
    return replace(transcript, model=next(in_url, transcript.model))


def _shells(command: str) -> list[Split]:
    """The likeliest first. A paste does not say which it was written for, but only one gives sound JSON."""
    powershell: list[Split] = [powershell_words, old_powershell_words]
    if _LOOKS_LIKE_POWERSHELL.search(command):
        return [*powershell, posix_words, cmd_words]
    if _LOOKS_LIKE_CMD.search(command):
        return [cmd_words, *powershell, posix_words]
    return [posix_words, cmd_words, *powershell]


def _body(words: list[Word], document: Word | None) -> dict[str, Any]:
    given = [
        Word(word.text[flag.end() :], word.line) if flag.end() < len(word.text) else following
        for word, following in pairwise([*words, Word("", 0)])
        if (flag := _DATA.match(word.text))
    ]
    if len(given) != 1:
        raise InputError(
            "This holds several request bodies. Import one curl command at a time."
            if given
            else "This curl command has no body. Expected JSON after -d, --data or --json."
        )
    data: Word | None = given[0]
    if given[0].text.startswith(("@", "$")):
        data = document or next((word for word in words if word.text.lstrip().startswith("{")), None)
    if data is None:
        raise InputError(
            "This curl command takes its body from a file or a variable. Import that JSON instead."
        )
    body = json_value(data.text, data.line)
    if not isinstance(body, dict):
        raise InputError(f"The body at line {data.line:,} should be a JSON object.")
    check_depth(body)
    return body


FORMAT = TextFormat("curl", "curl command", lambda line: bool(_OPENING.match(line)), _read)
