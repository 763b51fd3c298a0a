"""Every copy of a user's text names its conversation, so that erasing and deleting reach it.

A record does so by being wrapped: {"copy_of": [conversation ids], "value": ...}. A hidden conversation,
such as the one that holds an experiment's Calls, does so through a record of the kind HIDDEN.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from playground.store.handle import Deleted
from playground.store.schema import conversations, records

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
