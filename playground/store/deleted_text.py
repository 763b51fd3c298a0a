"""Finds what is left of deleted messages in other text, and in the JSON of stored requests.

A request seldom holds a message as it was typed: it may be joined to another, quoted in a summary
prompt, cut short or redacted. So text is matched by runs of three words, and a run counts as deleted
if a deleted message has it and nothing that is kept does.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy

from playground.core.message import Message, ProviderBlock, ProviderState, well_formed
from playground.store import chunks, media
from playground.store.chat import title_from
from playground.text.words import HAN, STOP_WORDS

MARK = "[deleted]"
_RUN = 3
_SHORTEST = 3
"""Characters. A shorter text is found only where it stands alone."""
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
_SIGNS = re.compile(r"[^\w\s]*")
_JSON_TOKEN = re.compile(rb'"((?:[^"\\]++|\\.)*+)("?)(\s*:)?|-?\d[\d.eE+-]*', re.DOTALL)
_OUR_OWN = re.compile(r"kind|policy|position|form|judge|effort|standing|fault|protocol|billed_to|tool_choice")
_PROTOCOLS_OWN = re.compile(r"role|type|model|description|(\w+_)?id|(media_|mime_?)[tT]ype")


class DeletedText:
    def __init__(
        self, deleted: Iterable[Message], kept: Iterable[Message], kept_texts: Iterable[str]
    ) -> None:
        deleted, kept = list(deleted), list(kept)
        self._kept = {*kept_texts, *(text for message in kept for text in _texts(message))}
        self._kept_runs = {
            hash(run)
            for words in map(_words, self._kept)
            for length in range(1, _RUN + 1)
            for run in _runs(words, length)
        }
        self._arguments = _arguments(deleted) - _arguments(kept)
        self._files = _files(deleted) - _files(kept)
        self._whole: set[str] = set()
        self._runs: dict[int, set[tuple[str, ...]]] = {}
        self._chunks: dict[tuple[bytes, bool], tuple[bytes, bool]] = {}
        self.tree: dict[bytes, chunks.Chunk] = {}
        """The chunks of every body that `from_body` has returned."""
        for message in deleted:
            for text in _texts(message):
                self.add(text)
        # A title may end in the middle of a word.
        for title in set(map(title_from, deleted)) - set(map(title_from, kept)):
            if title.endswith("…"):
                self.add(title)

    def add(self, text: str) -> None:
        """Counts `text` as deleted from here on."""
        if text in self._kept or not text.strip():
            return
        self._whole.add(text)
        if len(text) >= _SHORTEST and (words := _words(text)):
            length = min(_RUN, len(words))
            new = (run for run in _runs(words, length) if hash(run) not in self._kept_runs)
            self._runs.setdefault(length, set()).update(new)

    def by_word(self, only_codes: bool) -> "DeletedText":
        """Also finds single words, as a probe quotes them: any that tells, or only those like "hunter2"."""
        words = {word for runs in self._runs.values() for run in runs for word in run}
        telling = {
            (word,)
            for word in words
            if hash((word,)) not in self._kept_runs
            and len(word) >= _SHORTEST
            and word.lower() not in STOP_WORDS
            if not only_codes or not (word.isalpha() or word.isdigit())
        }
        other = copy(self)
        other._runs = {length: set(runs) for length, runs in self._runs.items()}
        other._runs.setdefault(1, set()).update(telling)
        other._chunks, other.tree = {}, {}
        return other

    def from_text(self, text: str) -> str:
        """The text with a mark in place of each deleted stretch."""
        if text in self._kept:
            return text
        if text in self._whole:
            return MARK
        words = _words(text)
        hit = {
            at + offset
            for length, runs in self._runs.items()
            for at, run in enumerate(_runs(words, length))
            if run in runs
            for offset in range(length)
        }
        if not hit:
            return text
        pieces, end, last = [], 0, 0
        for at, word in enumerate(_WORD.finditer(text)):
            # The signs that touch a deleted word go with it: they may be part of a password.
            if at in hit and at - 1 not in hit:
                before = text[max(end, last) : word.start()][::-1]
                pieces += [text[end : word.start() - _signs(before, 0)], MARK]
            if at in hit:
                end = word.end() + _signs(text, word.end())
            last = word.end()
        return "".join(pieces) + text[end:]

    def from_value(self, value: object, whole: Collection[str] = (), key: str = "") -> object:
        """Parsed JSON of our own without deleted text and files, or any string that is in `whole`."""
        if isinstance(value, dict):
            return {name: self.from_value(each, whole, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self.from_value(each, whole, key) for each in value if not self._is_deleted_file(each)]
        if not isinstance(value, str) or _PROTOCOLS_OWN.fullmatch(key) or _OUR_OWN.fullmatch(key):
            return value
        if key == "data" and len(value) > 100 and not re.search(r"\s|\{", value):
            return value  # A file that stays.
        if key == "arguments" and self.from_text(value) != value:
            return "{}"
        return MARK if value in whole else self.from_text(value)

    def _is_deleted_file(self, value: object) -> bool:
        return isinstance(value, dict) and str(value.get("sha256")) in self._files

    def from_body(self, root: bytes, tree: Mapping[bytes, chunks.Chunk]) -> bytes:
        """The root of the body without deleted text, which is `root` if it had none. JSON stays JSON."""

        def clean(digest: bytes, in_string: bool) -> tuple[bytes, bool]:
            if (key := (digest, in_string)) not in self._chunks:
                chunk = tree[digest]
                if isinstance(chunk, bytes):
                    chunk, in_string = self._from_piece(chunk, in_string)
                else:
                    children = []
                    for child in chunk:
                        cleaned, in_string = clean(child, in_string)
                        children.append(cleaned)
                    chunk = tuple(children)
                self._chunks[key] = chunks.add(self.tree, chunk), in_string
            return self._chunks[key]

        return clean(root, False)[0]

    def _from_piece(self, piece: bytes, in_string: bool) -> tuple[bytes, bool]:
        """A piece may begin or end inside a JSON string. Also returns whether it ends inside one."""
        if sha256 := media.take(piece, {}):
            return b"" if sha256 in self._files else piece, in_string
        key, is_open = "", False

        def clean(token: re.Match[bytes]) -> bytes:
            nonlocal key, is_open
            if token[1] is None:
                return f'"{MARK}"'.encode() if (key, token[0].decode()) in self._arguments else token[0]
            text, is_open = token[1].decode(errors="replace"), not token[2]
            if token[3]:
                key = text
                return token[0]
            with suppress(ValueError):
                text = json.loads(f'"{text}"')
            if (key, text) in self._arguments:
                cleaned = MARK
            else:
                cleaned = text if _PROTOCOLS_OWN.fullmatch(key) else self.from_text(text)
            if cleaned == text:
                return token[0]
            return json.dumps(well_formed(cleaned), ensure_ascii=False).encode()[:-1] + token[2]

        return _JSON_TOKEN.sub(clean, (b'"' if in_string else b"") + piece)[in_string:], is_open


def _words(text: str) -> list[str]:
    return _WORD.findall(text)


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(length)), strict=False)


def _signs(text: str, start: int) -> int:
    found = _SIGNS.match(text, start)
    return len(found[0]) if found else 0


def _texts(message: Message) -> Iterator[str]:
    """Some protocols send a tool's arguments or result as JSON values, so each of those is a text too."""
    yield from (message.text, message.name, *(part.name for part in message.media))
    yield from (part.address for part in message.media)
    yield from (call.arguments for call in message.tool_calls)
    yield from (value for _, value in _arguments([message]))
    for part in message.parts:
        if isinstance(part, ProviderState | ProviderBlock):
            yield from (value for key, value in _values(part.data) if not _PROTOCOLS_OWN.fullmatch(key))


def _arguments(messages: Iterable[Message]) -> set[tuple[str, str]]:
    found = set()
    for message in messages:
        for text in (
            *(call.arguments for call in message.tool_calls),
            message.text if message.tool_result else "",
        ):
            found |= {pair for pair in _values(text) if pair[0] not in ("role", "type")}
    return found


def _values(text: str) -> list[tuple[str, str]]:
    """Each string or number in the objects of a JSON text, with its key."""
    found: list[tuple[str, str]] = []

    def note(pairs: list[tuple[str, object]]) -> None:
        for key, value in pairs:
            listed = value if isinstance(value, list) else [value]
            found.extend((key, one) for one in listed if isinstance(one, str))

    with suppress(ValueError, RecursionError):
        json.loads(text, object_pairs_hook=note, parse_int=str, parse_float=str)
    return found


def _files(messages: Iterable[Message]) -> set[str]:
    return {part.sha256 for message in messages for part in message.media}
