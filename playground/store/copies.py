"""Copies of a user's text, which erasing and deleting must reach: by the conversation named, or by content.

A record names its conversation by being wrapped: {"copy_of": [conversation ids], "value": ...}. A hidden
conversation, such as the one that holds an experiment's Calls, does so through a record of the kind HIDDEN.
Copies that name none were made from a file, such as an export opened in Traces, or by an earlier release.
"""

import json
import re
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from html import unescape
from typing import NamedTuple

import sqlalchemy as sa

from playground.core.message import Message
from playground.store.handle import Deleted
from playground.store.schema import chunks, conversations, links, messages, records
from playground.store.versions import searchable

HIDDEN = "hidden-copy"
"""Such a record's key is the hidden conversation's id."""
VERSIONS = "versions"
"""Such records hold a conversation's other versions, until one is kept or deleted text is erased."""
_OPENING = '{"copy_of":'
_WRAPPER = re.compile(r'\{"copy_of": ?(\[(?:"\w+",? ?)*\]), ?"value": ?')


class Copy(NamedTuple):
    kind: str
    key: str
    of: list[str]
    value: str
    """JSON."""


def wrap(of: Collection[str], value: str) -> str:
    return f'{_OPENING}{json.dumps(list(of))},"value":{value}}}' if of else value


def unwrap(data: str) -> tuple[list[str], str]:
    """The conversations that a record names, and its value."""
    found = _WRAPPER.match(data)
    return (json.loads(found[1]), data[found.end() : -1]) if found else ([], data)


def check_stored(connection: sa.Connection, workspace: str, ids: Collection[str]) -> None:
    """A tab that was left open must not write a copy of what has been deleted since."""
    its = conversations.c.workspace == workspace, conversations.c.id.in_(ids)
    query = sa.select(conversations.c.id).where(*its).with_for_update(read=True)
    if ids and set(ids) != set(connection.scalars(query)):
        raise Deleted


def of(connection: sa.Connection, workspace: str, id: str) -> list[Copy]:
    """The records that name a conversation."""
    data = sa.type_coerce(records.c.data, sa.Text)
    query = sa.select(records.c.kind, records.c.key, records.c.data).where(
        records.c.workspace == workspace, data.startswith(_OPENING), data.contains(id)
    )
    found = (Copy(kind, key, *unwrap(data)) for kind, key, data in connection.execute(query))
    return [each for each in found if id in each.of]


def row_of(workspace: str, copy: Copy) -> sa.ColumnElement[bool]:
    return (records.c.workspace == workspace) & (records.c.kind == copy.kind) & (records.c.key == copy.key)


def hidden_in(found: Iterable[Copy]) -> list[str]:
    return [each.key for each in found if each.kind == HIDDEN]


def renamed(key: str, data: str, ids: Mapping[str, str]) -> tuple[str, str]:
    """An import gives conversations new ids, which a copy's key and value must follow."""
    named, value = unwrap(data)
    for old in set(named) & ids.keys():
        key, value = key.replace(old, ids[old]), value.replace(f'"{old}"', f'"{ids[old]}"')
    return key, wrap([ids[old] for old in named if old in ids], value)


_QUOTE = 24
"""Characters. A shorter message, such as "Thanks.", may be anyone's."""
_MOST_QUOTES = 200
_ID = re.compile(r'"id": ?"([0-9a-f]{16})"')
_BILLED_TO = re.compile(r'"billed_to": ?"(\w+)"')


def revoke_links(connection: sa.Connection, workspace: str, id: str, said: Sequence[Message]) -> int:
    """Those of the conversation, and those that show its messages. Returns how many."""
    ids, quotes = {message.id for message in said}, _quotes(said)
    mine = links.c.workspace == workspace
    tokens = []
    for link in connection.execute(links.select().where(mine, links.c.conversation == "")):
        [copy] = json.loads(zlib.decompress(link.copy))["conversations"]
        page = unescape(zlib.decompress(link.page).decode())
        if any(each["id"] in ids for each in copy["messages"]) or any(each in page for each in quotes):
            tokens.append(link.token)
    its = (links.c.conversation == id) | links.c.token.in_(tokens)
    return connection.execute(links.delete().where(mine, its)).rowcount


def unnamed(
    connection: sa.Connection, workspace: str, said: Sequence[Message], spared: Set[str] = frozenset()
) -> list[Copy]:
    """The experiments and comparisons that hold these messages, but for those with only `spared` ids."""
    own = [message for message in said if message.id not in spared]
    ids, hidden = {message.id for message in said}, _comparisons(connection, workspace, own)
    query = sa.select(records.c.kind, records.c.key, records.c.data).where(
        records.c.workspace == workspace, records.c.kind.startswith("experiment-")
    )
    every = [Copy(kind, key, *unwrap(data)) for kind, key, data in connection.execute(query)]
    held = ((each, ids.intersection(_ID.findall(each.value))) for each in every if not each.of)
    found = [each for each, its_ids in held if its_ids - spared]
    runs = {each.key for each in found if each.kind == "experiment-as-run"}
    for each in every:
        if each.kind == "experiment-run" and each.key in runs:
            found.append(each)
            hidden += _BILLED_TO.findall(each.value)
        elif each.kind.removeprefix("experiment-result:") in runs:
            found.append(each)
    return found + [Copy(HIDDEN, id, [], "true") for id in hidden]


def shared_ids(connection: sa.Connection, workspace: str, id: str) -> set[str]:
    """The ids of the messages in other conversations that say what one of this one's does."""
    own = messages.alias()
    texts = sa.select(own.c.search).where(own.c.workspace == workspace, own.c.conversation == id)
    query = sa.select(messages.c.data).where(
        messages.c.workspace == workspace, messages.c.conversation != id, messages.c.search.in_(texts)
    )
    return {each for data in connection.scalars(query) for each in _ID.findall(data)}


def _comparisons(connection: sa.Connection, workspace: str, said: Sequence[Message]) -> list[str]:
    """The unlisted conversations in which Compare sent these messages to a model."""
    named = sa.select(records.c.key).where(records.c.workspace == workspace, records.c.kind == HIDDEN)
    unnamed = sa.select(conversations.c.id).where(
        conversations.c.workspace == workspace,
        conversations.c.kind == "compare",
        conversations.c.id.not_in(named),
    )
    pieces = sa.select(chunks.c.conversation, chunks.c.data).where(
        chunks.c.workspace == workspace,
        chunks.c.conversation.in_(unnamed),
        ~chunks.c.branch,
        chunks.c.media.is_(None),
    )
    quotes = [json.dumps(each, ensure_ascii=False)[1:-1].encode(errors="replace") for each in _quotes(said)]
    found: set[str] = set()
    for id, data in connection.execute(pieces) if quotes else ():
        if id not in found and any(map(zlib.decompress(data).__contains__, quotes)):
            found.add(id)
    return sorted(found)


def titles(connection: sa.Connection, workspace: str, id: str, said: Iterable[Message]) -> tuple[str, ...]:
    """Of the other conversations that have one of these messages, if only in their undo history."""
    texts = list({searchable(message.text) for message in said if message.text.strip()})
    its = (messages.c.workspace == conversations.c.workspace) & (
        messages.c.conversation == conversations.c.id
    )
    found: dict[str, str] = {}
    for start in range(0, len(texts), 500):
        query = sa.select(conversations.c.id, conversations.c.title).where(
            conversations.c.workspace == workspace,
            conversations.c.id != id,
            sa.exists().where(its, messages.c.search.in_(texts[start : start + 500])),
        )
        found |= {row.id: row.title for row in connection.execute(query)}
    return tuple(sorted(found.values()))


def _quotes(said: Sequence[Message]) -> set[str]:
    """Both ends of what the user wrote, since a secret at one of them may have been masked."""
    texts = [each.text for each in said if each.role == "user" and len(each.text) >= _QUOTE]
    spaced = texts[:: len(texts) // _MOST_QUOTES + 1]
    return {end for text in spaced for end in (text[: 2 * _QUOTE], text[-2 * _QUOTE :])}
