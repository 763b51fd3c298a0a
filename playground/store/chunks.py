"""Request bodies, stored so that what one call repeats of another takes no more room.

A body is cut between its messages and around its files. The pieces are gathered into branches of about
eight, and those into branches again, up to one root; each chunk is named by a digest of what it holds.
Every cut depends on content and not on position, so a request that adds a message, or a window
that slides by one, makes only a few new chunks. The cuts decide the size, never the bytes.
"""

import base64
import hashlib
import re
import zlib
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from playground.store import media
from playground.store.codec import damaged
from playground.store.schema import chunks, scoped

Chunk = bytes | tuple[bytes, ...]
"""A piece of a body, or a branch: the digests of the chunks that it joins."""

_DIGEST_BYTES = 16
_WIDEST_BRANCH = 64
_CUT_AFTER = re.compile(rb'\[(?=\{"role")|\}(?=,\{"(?:role|type)"|\],")')
_FILE = re.compile(f'(?:;base64,|"data": ?")({media.BASE64})'.encode())
_NAMED = scoped(chunks) & chunks.c.digest.in_(sa.bindparam("digests"))
_PRESENT = sa.select(chunks.c.digest).where(_NAMED)
_FETCH = sa.select(chunks.c.digest, chunks.c.branch, chunks.c.data, chunks.c.media).where(_NAMED)


def add(tree: dict[bytes, Chunk], chunk: Chunk) -> bytes:
    """Puts a chunk in `tree`, and returns its digest."""
    content = b"branch" + b"".join(chunk) if isinstance(chunk, tuple) else b"piece" + chunk
    digest = hashlib.sha256(content).digest()[:_DIGEST_BYTES]
    tree[digest] = chunk
    return digest


def split(body: bytes, cut_after: re.Pattern[bytes] = _CUT_AFTER) -> tuple[bytes, dict[bytes, Chunk]]:
    """The digest of a body's root, and all of its chunks."""
    tree: dict[bytes, Chunk] = {}
    cuts = [0, *(match.end() for match in cut_after.finditer(body)), len(body)]
    if b";base64," in body or b'"data"' in body:
        cuts = sorted(cuts + [edge for match in _FILE.finditer(body) for edge in match.span(1)])
    level = [add(tree, body[start:stop]) for start, stop in pairwise(cuts)]
    while len(level) > 1:
        level = [add(tree, branch) for branch in _branches(level)]
    return level[0], tree


def join(root: bytes, tree: Mapping[bytes, Chunk]) -> bytes:
    body = bytearray()
    # A branch met again is copied, so that the time taken follows the body's size whatever its shape.
    written: dict[bytes, slice] = {}

    def write(digest: bytes) -> None:
        chunk, start = tree[digest], len(body)
        if isinstance(chunk, bytes):
            body.extend(chunk)
        elif digest in written:
            body.extend(body[written[digest]])
        else:
            for child in chunk:
                write(child)
            written[digest] = slice(start, len(body))

    write(root)
    return bytes(body)


def save(
    connection: sa.Connection, scope: Mapping[str, str], roots: Collection[bytes], tree: Mapping[bytes, Chunk]
) -> None:
    """Writes the chunks that the conversation lacks. A stored branch has all that is under it."""
    missing: dict[bytes, Chunk] = {}
    level = set(roots)
    while level:
        level -= {row.digest for row in _select(connection, _PRESENT, scope, level)}
        missing |= {digest: tree[digest] for digest in level}
        level = _children(level, missing)
    rows, files = [], media.Files()
    for digest, chunk in missing.items():
        row = {"workspace": scope["w"], "conversation": scope["c"], "digest": digest, "media": None}
        if isinstance(chunk, tuple):
            rows.append(row | {"branch": True, "data": b"".join(chunk)})
        elif sha256 := media.take(chunk, files):
            rows.append(row | {"branch": False, "data": b"", "media": sha256})
        else:
            rows.append(row | {"branch": False, "data": zlib.compress(chunk)})
    if rows:
        connection.execute(chunks.insert(), rows)
        media.save(connection, scope, files)


def load(connection: sa.Connection, scope: Mapping[str, str], roots: Collection[bytes]) -> dict[bytes, Chunk]:
    tree: dict[bytes, Chunk] = {}
    level = set(roots)
    while level:
        try:
            for digest, branch, data, sha256 in _select(connection, _FETCH, scope, level):
                if branch:
                    starts = range(0, len(data), _DIGEST_BYTES)
                    tree[digest] = tuple(data[at : at + _DIGEST_BYTES] for at in starts)
                elif sha256:
                    tree[digest] = base64.b64encode(media.load(connection, scope["w"], sha256))
                else:
                    tree[digest] = zlib.decompress(data)
            level = _children(level, tree)
        except (KeyError, zlib.error):
            raise damaged() from None
    return tree


def media_in(connection: sa.Connection, scope: Mapping[str, str]) -> set[str]:
    """The hashes of the files in a conversation's requests."""
    return set(
        connection.scalars(sa.select(chunks.c.media).where(scoped(chunks), chunks.c.media != ""), scope)
    )


def _branches(level: list[bytes]) -> Iterator[tuple[bytes, ...]]:
    start = 0
    for stop, digest in enumerate(level, 1):
        width = stop - start
        if (width > 1 and digest[0] % 8 == 0) or width == _WIDEST_BRANCH or stop == len(level):
            yield tuple(level[start:stop])
            start = stop


def _children(level: set[bytes], seen: Mapping[bytes, Chunk]) -> set[bytes]:
    branches = (chunk for digest in level if isinstance(chunk := seen[digest], tuple))
    return {child for branch in branches for child in branch if child not in seen}


def _select(
    connection: sa.Connection, query: sa.Executable, scope: Mapping[str, str], digests: set[bytes]
) -> Iterator[sa.Row[*tuple[Any, ...]]]:
    ordered = list(digests)
    for start in range(0, len(ordered), 500):
        yield from connection.execute(query, {**scope, "digests": ordered[start : start + 500]}).all()
