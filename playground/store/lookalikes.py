"""Copies that name no conversation, found by what they hold.

They were made from a file, such as an export that was opened in Traces, or by an earlier release.
"""

import json
import re
import zlib
from collections.abc import Iterable, Sequence, Set
from html import unescape

import sqlalchemy as sa

from playground.core.message import Message
from playground.store import copies
from playground.store.copies import Copy
from playground.store.schema import chunks, conversations, links, messages, records
from playground.store.versions import searchable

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
    every = [Copy(kind, key, *copies.unwrap(data)) for kind, key, data in connection.execute(query)]
    held = ((each, ids.intersection(_ID.findall(each.value))) for each in every if not each.of)
    found = [each for each, its_ids in held if its_ids - spared]
    runs = {each.key for each in found if each.kind == "experiment-as-run"}
    for each in every:
        if each.kind == "experiment-run" and each.key in runs:
            found.append(each)
            hidden += _BILLED_TO.findall(each.value)
        elif each.kind.removeprefix("experiment-result:") in runs:
            found.append(each)
    return found + [Copy(copies.HIDDEN, id, [], "true") for id in hidden]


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
    named = sa.select(records.c.key).where(records.c.workspace == workspace, records.c.kind == copies.HIDDEN)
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
