"""A curl command that holds a request body. Only that and the name of a Gemini model are kept.

Errors give places and never quote the command, since its headers or URL may hold a key.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from playground.core.errors import InputError
from playground.transcripts import shell
from playground.transcripts.decoding import json_value, unix_lines
from playground.transcripts.format import Candidate, TextFormat
from playground.transcripts.formats import request
from playground.transcripts.limits import check_depth
from playground.transcripts.shell import Word
from playground.transcripts.transcript import Transcript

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
    command, document = shell.split_here_document(command)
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
    powershell: list[Split] = [shell.powershell_words, shell.old_powershell_words]
    if _LOOKS_LIKE_POWERSHELL.search(command):
        return [*powershell, shell.posix_words, shell.cmd_words]
    if _LOOKS_LIKE_CMD.search(command):
        return [shell.cmd_words, *powershell, shell.posix_words]
    return [shell.posix_words, shell.cmd_words, *powershell]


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
