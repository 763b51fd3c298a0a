"""Images and files, kept once in a workspace under the SHA-256 of their bytes.

A message is stored with only the hash of each Media part, and a request with the hash in place of the
base64. `media_uses` says which conversations still need the bytes.
"""

import base64
import hashlib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import sqlalchemy as sa

from playground.core.media import Media
from playground.core.message import Message
from playground.store import codec
from playground.store.database import MEDIA_LOCK, hold_lock, upsert
from playground.store.schema import media, media_uses, scoped

Files = dict[str, bytes]
"""Bytes by their hash."""

BASE64 = "[A-Za-z0-9+/]{64,}={0,2}"
"""Anything shorter takes less room than its hash."""
_WHOLE = re.compile(BASE64.encode())


def take(encoded: bytes, files: Files) -> str | None:
    """Puts the bytes in `files` and returns their hash, if `encoded` is exactly their base64."""
    if len(encoded) % 4 or not _WHOLE.fullmatch(encoded):
        return None
    data = base64.b64decode(encoded)
    if base64.b64encode(data) != encoded:
        return None
    sha256 = hashlib.sha256(data).hexdigest()
    files[sha256] = data
    return sha256


def detach(message: Message, files: Files) -> Message:
    """The message without its bytes, which are put in `files`."""
    files.update({part.sha256: part.data for part in message.media if part.data})
    return with_media(message, lambda part: replace(part, data=b""))


def attach(message: Message, fetch: Callable[[str], bytes]) -> Message:
    """Undoes `detach`."""
    return with_media(message, lambda part: replace(part, data=fetch(part.sha256)))


def with_media(message: Message, change: Callable[[Media], Media]) -> Message:
    """Applies `change` to each part that has bytes, and not just an address."""
    if not message.media:
        return message
    parts = (change(part) if isinstance(part, Media) and part.sha256 else part for part in message.parts)
    return replace(message, parts=tuple(parts))


def save(connection: sa.Connection, scope: Mapping[str, str], files: Files) -> None:
    if not files:
        return
    hold_lock(connection, MEDIA_LOCK)  # Or a deletion could take bytes that are about to gain a use.
    is_sqlite, mine = connection.dialect.name == "sqlite", media.c.workspace == scope["w"]
    for sha256, data in files.items():
        key = {"workspace": scope["w"], "sha256": sha256}
        if not connection.scalar(sa.select(media.c.sha256).where(mine, media.c.sha256 == sha256)):
            connection.execute(media.insert(), key | {"data": data})
        connection.execute(upsert(is_sqlite, media_uses, ()), key | {"conversation": scope["c"]})


def load(connection: sa.Connection, workspace: str, sha256: str) -> bytes:
    query = sa.select(media.c.data).where(media.c.workspace == workspace, media.c.sha256 == sha256)
    data: bytes | None = connection.scalar(query)
    if data is None:
        raise codec.damaged()
    return data


def release(connection: sa.Connection, scope: Mapping[str, str], still_used: Collection[str] = ()) -> None:
    """Ends a conversation's uses, and deletes the bytes that no other conversation needs."""
    ended = media_uses.delete().where(scoped(media_uses), media_uses.c.sha256.not_in(still_used))
    if connection.execute(ended, scope).rowcount:
        hold_lock(connection, MEDIA_LOCK)
        used = sa.select(media_uses.c.sha256).where(media_uses.c.workspace == scope["w"])
        connection.execute(media.delete().where(media.c.workspace == scope["w"], media.c.sha256.not_in(used)))
