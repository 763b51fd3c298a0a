"""The export file: what it holds, and how it is written and read.

It is UTF-8 JSON with `format`, `version`, `conversations`, and `media`, which maps the SHA-256 of each
image or file to its base64. An export of a whole workspace adds `settings`, `records` and `spend`.

A conversation needs only `messages`. Those, and its `setup`, `notes`, `documents`, `turns` and `calls`,
have the fields of the types in `playground/core/`. Money is a decimal string, and times are Unix seconds.
`deleted` holds earlier versions of its messages, if they were asked for.

`bodies` maps each Call's id to the position in `chunks` of its whole request, which is rebuilt so:

    def expand(chunks, position, media):
        chunk = chunks[position]
        if isinstance(chunk, list):
            return b"".join(expand(chunks, part, media) for part in chunk)
        if isinstance(chunk, str):
            return chunk.encode()
        return media[chunk["media"]].encode() if "media" in chunk else base64.b64decode(chunk["base64"])

`vetting.py` and `export_bodies.py` hold the limits on what is imported.
"""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import FailFast

from playground.core.call import Call, Turn
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.model import PROVIDERS
from playground.core.note import Note
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.store import chunks, codec, media, upgrades, vetting
from playground.store.export_bodies import ExportedMedia, chunk_lines, read_chunks
from playground.store.spend import Spend

FORMAT = "context-playground"
VERSION = 2


@dataclass(frozen=True, slots=True)
class Exported:
    """One conversation of an export file."""

    title: str
    conversation: Conversation
    setup: Setup = field(default_factory=Setup)
    notes: tuple[Note, ...] = ()
    documents: tuple[Document, ...] = ()
    kind: str = "chat"
    turns: tuple[Turn, ...] = ()
    calls: tuple[Call, ...] = ()
    roots: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The chunk that is each Call's whole request, by the Call's id."""
    tree: Mapping[bytes, chunks.Chunk] = field(default_factory=dict, repr=False)
    id: str = ""
    deleted: tuple[Message, ...] = ()
    """What earlier versions of the list said, so that it can still be found in the Calls."""

    def body(self, call_id: str) -> bytes:
        return chunks.join(self.roots[call_id], self.tree)


@dataclass(frozen=True, slots=True)
class Record:
    kind: str
    key: str
    value: Any


@dataclass(frozen=True, slots=True)
class ExportContents:
    conversations: Sequence[Exported]
    settings: Settings | None = None
    records: Sequence[Record] = ()
    spend: Sequence[Spend] = ()
    """Written for its owner to read, and never read back."""


T = TypeVar("T")
_Many = Annotated[tuple[T, ...], FailFast()]
"""Only the first fault is reported, so a million of them need not be collected."""


@dataclass(frozen=True, slots=True)
class _ExportedConversation:
    messages: _Many[Message]
    id: str = ""
    title: str = ""
    kind: str = "chat"
    setup: Setup = field(default_factory=Setup)
    notes: _Many[Note] = ()
    documents: _Many[Document] = ()
    turns: _Many[Turn] = ()
    calls: _Many[Call] = ()
    bodies: dict[str, int] = field(default_factory=dict)
    chunks: _Many[Any] = ()
    deleted: _Many[Message] = ()


@dataclass(frozen=True, slots=True)
class _ExportFile:
    conversations: _Many[_ExportedConversation]
    settings: Settings | None = None
    records: _Many[Record] = ()
    media: dict[str, str] = field(default_factory=dict)


def is_export(parsed: object) -> bool:
    return isinstance(parsed, dict) and parsed.get("format") == FORMAT


def read_export(data: bytes | dict[str, Any]) -> list[Exported]:
    """The conversations of an export file, checked. InputError names the place of any fault."""
    return list(read(data).conversations)


def read(data: bytes | dict[str, Any]) -> ExportContents:
    parsed = data if isinstance(data, dict) else vetting.parse(data)
    if not is_export(parsed):
        raise InputError(
            f'This is not a Context Playground export, which has "format": "{FORMAT}". '
            "Choose a file made with Export."
        )
    version = parsed.get("version")
    if type(version) is not int or version < 1:
        raise vetting.refusal("version", "should be a whole number from 1")
    if version > VERSION:
        raise InputError(
            f"This file was made by a newer Context Playground (export version {version}; this one reads "
            f"up to {VERSION}). Upgrade Context Playground to open it."
        )
    parsed = vetting.tidy(parsed)
    if version == 1:
        parsed = upgrades.export_file(parsed)
    file: _ExportFile = vetting.validate(parsed, _ExportFile)
    files = ExportedMedia(file.media)
    found = [_unpack(one, files, f"conversations[{at}]") for at, one in enumerate(file.conversations)]
    for at, record in enumerate(file.records):
        vetting.check_name(record.kind, f"records[{at}].kind")
        vetting.check_name(record.key, f"records[{at}].key")
    if file.settings:
        vetting.check_settings(file.settings)
    return ExportContents(found, file.settings, file.records)


def write(contents: ExportContents) -> bytes:
    """JSON with one message, Call or chunk to a line."""
    files = media.Files()
    fields = {
        "format": json.dumps(FORMAT),
        "version": str(VERSION),
        "conversations": _block("[]", [_pack(one, files) for one in contents.conversations], 1),
    }
    if files:
        fields["media"] = _object(
            {name: f'"{base64.b64encode(data).decode()}"' for name, data in files.items()}, 1
        )
    if contents.settings:
        fields["settings"] = codec.dump(contents.settings)
        fields["records"] = _block("[]", [codec.dump(record) for record in contents.records], 1)
        fields["spend"] = _block("[]", [codec.dump(row) for row in contents.spend], 1)
    return (_object(fields, 0) + "\n").encode()


def _pack(one: Exported, files: media.Files) -> str:
    numbers: dict[bytes, int] = {}
    lines = [line for root in one.roots.values() for line in chunk_lines(root, one.tree, numbers, files)]
    lists: dict[str, Sequence[object]] = {
        "messages": [media.detach(message, files) for message in one.conversation],
        "notes": one.notes,
        "documents": one.documents,
        "turns": one.turns,
        "calls": one.calls,
    }
    if one.deleted:
        lists["deleted"] = [media.detach(message, files) for message in one.deleted]
    fields = {name: codec.dump(getattr(one, name)) for name in ("id", "title", "kind", "setup")}
    fields |= {
        name: _block("[]", [codec.dump(value) for value in values], 3) for name, values in lists.items()
    }
    fields["bodies"] = json.dumps({id: numbers[root] for id, root in one.roots.items()})
    fields["chunks"] = _block("[]", lines, 3)
    return _object(fields, 2)


def _object(fields: Mapping[str, str], depth: int) -> str:
    return _block("{}", [f'"{name}": {value}' for name, value in fields.items()], depth)


def _block(brackets: str, items: Sequence[str], depth: int) -> str:
    margin = "\n" + "  " * depth
    inside = f"{margin}  " + f",{margin}  ".join(items) + margin if items else ""
    return f"{brackets[0]}{inside}{brackets[1]}"


def _unpack(one: _ExportedConversation, files: ExportedMedia, place: str) -> Exported:
    vetting.check_name(one.kind, f"{place}.kind")
    vetting.check_setup(one.setup, f"{place}.setup")
    vetting.check_messages(one.messages, f"{place}.messages")
    for name in ("notes", "turns", "calls"):
        vetting.check_entries(getattr(one, name), f"{place}.{name}")
    digests, tree = read_chunks(one.chunks, files, f"{place}.chunks")
    for at, call in enumerate(one.calls):
        if call.model.provider not in PROVIDERS:
            raise vetting.refusal(f"{place}.calls[{at}].model.provider", f"is none of {', '.join(PROVIDERS)}")
        if not 0 <= one.bodies.get(call.id, -1) < len(digests):
            raise vetting.refusal(f"{place}.bodies", f"names no chunk for calls[{at}]")
    roots = {call.id: digests[one.bodies[call.id]] for call in one.calls}
    kept = one.setup, one.notes, one.documents, one.kind, one.turns, one.calls
    messages, deleted = (
        tuple(
            media.with_media(message, partial(files.fill, place=f"{place}.{name}[{at}]"))
            for at, message in enumerate(getattr(one, name))
        )
        for name in ("messages", "deleted")
    )
    return Exported(one.title, Conversation(messages), *kept, roots, tree, one.id, deleted)
