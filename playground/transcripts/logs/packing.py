"""Version 2 of a recording's line, which stores once what requests resend.

`request` is replaced by `request_chunk`, the name of the chunk that is the whole body. `chunks` defines those
that no earlier line has: a text, or a list of names to join. `asked_chunk` is the program's own
body, where the proxy was to change it. A long `response` becomes `response_zstd`,
which is compressed with both ends of the request as its dictionary, since replies echo the tools.
"""

import base64
import json
import re
from collections.abc import Container

import zstandard

from playground.core.errors import InputError
from playground.store import chunks
from playground.text.loose_json import Json

VERSION = 2
_CUT_AFTER = re.compile(rb'\[(?=\s*\{\s*"(?:role|content|parts)")|\}(?=,\s*\{\s*"|\s*\],)')
_LONG_REPLY, _DICTIONARY = 1_000, 1 << 17
_MOST_BYTES = 64_000_000
_MOST_REPEATS = 64
"""A request holds each chunk only a few times, so one that is far longer than all of them is refused."""
_DAMAGED = "Its request is stored in parts, and one is missing or damaged. Open the whole recording."


def packed(record: Json, written: Container[str]) -> tuple[bytes, list[str]]:
    """The line, and the names of the chunks that it defines."""
    request, response = record["request"].encode(), record["response"].encode()
    root, tree = chunks.split(request, _CUT_AFTER)
    asked = {}
    if "asked" in record:
        top, more = chunks.split(record["asked"].encode(), _CUT_AFTER)
        tree, asked = tree | more, {"asked_chunk": _name(top)}
    new = {
        name: chunk.decode() if isinstance(chunk, bytes) else list(map(_name, chunk))
        for digest, chunk in tree.items()
        if (name := _name(digest)) not in written
    }
    line = {"version": VERSION, **record, "request_chunk": _name(root), **asked, "chunks": new}
    del line["request"]
    line.pop("asked", None)
    if len(response) > _LONG_REPLY:
        compressed = zstandard.ZstdCompressor(9, dict_data=_dictionary(request)).compress(response)
        line["response_zstd"] = base64.b64encode(compressed).decode()
        del line["response"]
    return json.dumps(line, ensure_ascii=False, separators=(",", ":")).encode() + b"\n", list(new)


class Unpacker:
    """Takes the lines of a recording in order."""

    def __init__(self) -> None:
        self._tree: dict[bytes, chunks.Chunk] = {}
        self._sizes: dict[bytes, int] = {}
        self._distinct = 0

    def __call__(self, line: Json) -> Json:
        """The line with both bodies as text, as version 1 had them."""
        if line.get("version") != VERSION:
            raise InputError("It was recorded by a newer Context Playground. Upgrade to open it.")
        try:
            for name, chunk in line["chunks"].items():
                self._define(name.encode(), chunk)
            request = self._joined(line["request_chunk"])
            record = {key: value for key, value in line.items() if key not in ("chunks", "request_chunk")}
            if "response_zstd" in record:
                compressed = base64.b64decode(record.pop("response_zstd"))
                reader = zstandard.ZstdDecompressor(_dictionary(request)).stream_reader(compressed)
                record["response"] = reader.read(_MOST_BYTES).decode()
            return record | {"request": request.decode()}
        except (AttributeError, LookupError, TypeError, ValueError, zstandard.ZstdError):
            raise InputError(_DAMAGED) from None

    def asked(self, line: Json) -> str:
        """The program's own body, of a line that has been unpacked."""
        return self._joined(line.get("asked_chunk") or line["request_chunk"]).decode()

    def _joined(self, name: str) -> bytes:
        if self._sizes[root := name.encode()] > min(_MOST_BYTES, _MOST_REPEATS * self._distinct):
            raise InputError(_DAMAGED)
        return chunks.join(root, self._tree)

    def _define(self, name: bytes, chunk: str | list[str]) -> None:
        if name in self._tree:  # Another recorder wrote it too.
            return
        if isinstance(chunk, str):
            self._tree[name] = chunk.encode()
            self._sizes[name] = len(self._tree[name])
            self._distinct += self._sizes[name]
        elif all(each.encode() in self._tree for each in chunk):
            self._tree[name] = parts = tuple(each.encode() for each in chunk)
            self._sizes[name] = sum(map(self._sizes.__getitem__, parts))


def _name(digest: bytes) -> str:
    return base64.urlsafe_b64encode(digest[:9]).decode()


def _dictionary(request: bytes) -> zstandard.ZstdCompressionDict:
    ends = request[:_DICTIONARY] + request[_DICTIONARY:][-_DICTIONARY:]
    return zstandard.ZstdCompressionDict(ends, zstandard.DICT_TYPE_RAWCONTENT)
