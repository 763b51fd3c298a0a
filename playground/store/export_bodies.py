"""The bulky parts of an export file, each written once: the chunks of its requests, and its media."""

import base64
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from playground.core.errors import InputError
from playground.core.media import Media
from playground.store import chunks, media
from playground.store.vetting import refusal

MAX_BODY_BYTES = 64_000_000
MAX_CHUNK_DEPTH = 24


class ExportedMedia:
    """A file's `media`. Each is decoded and measured once, however often it is used."""

    def __init__(self, written: Mapping[str, str]) -> None:
        self._written = written
        self._read: dict[str, Media] = {}
        self._chunks: dict[str, tuple[bytes, bytes]] = {}

    def fill(self, part: Media, place: str) -> Media:
        """The part with its bytes, and with our own measures of them, since its count rests on those."""
        ours = self._get(part.sha256, place)
        return replace(part, data=ours.data, width=ours.width, height=ours.height, pages=ours.pages)

    def chunk(self, sha256: str, place: str) -> tuple[bytes, bytes]:
        """The digest and the bytes of the chunk that is its base64."""
        if sha256 not in self._chunks:
            encoded = base64.b64encode(self._get(sha256, place).data)
            self._chunks[sha256] = chunks.add({}, encoded), encoded
        return self._chunks[sha256]

    def _get(self, sha256: str, place: str) -> Media:
        if sha256 not in self._read:
            try:
                data = base64.b64decode(self._written[sha256], validate=True)
            except (KeyError, ValueError):
                raise refusal(place, "names a file that has no base64 under media") from None
            if hashlib.sha256(data).hexdigest() != sha256:
                raise refusal(f"media.{sha256[:64]}", "is not the file that has this SHA-256")
            try:
                self._read[sha256] = Media.of(data)
            except InputError:  # Past the limits on what may be attached, but a request may have held it.
                self._read[sha256] = Media("file", data=data, sha256=sha256)
        return self._read[sha256]


def read_chunks(
    written: Sequence[Any], files: ExportedMedia, place: str
) -> tuple[list[bytes], dict[bytes, chunks.Chunk]]:
    """Each chunk's digest, and the chunks. Sizes are added up here; no body is ever put together."""
    tree: dict[bytes, chunks.Chunk] = {}
    digests: list[bytes] = []
    sizes: list[int] = []
    depths: list[int] = []
    for at, item in enumerate(written):
        if isinstance(item, list) and all(type(child) is int and 0 <= child < at for child in item):
            digest = chunks.add(tree, tuple(digests[child] for child in item))
            sizes.append(sum(sizes[child] for child in item))
            depths.append(1 + max((depths[child] for child in item), default=0))
        else:
            if isinstance(item, dict) and isinstance(item.get("media"), str):
                digest, piece = files.chunk(item["media"], f"{place}[{at}]")
                tree[digest] = piece
            else:
                digest = chunks.add(tree, piece := _piece(item, f"{place}[{at}]"))
            sizes.append(len(piece))
            depths.append(0)
        if sizes[-1] > MAX_BODY_BYTES:
            raise refusal(f"{place}[{at}]", f"makes a request of over {MAX_BODY_BYTES:,} bytes")
        if depths[-1] > MAX_CHUNK_DEPTH:
            raise refusal(f"{place}[{at}]", f"joins chunks more than {MAX_CHUNK_DEPTH} deep")
        digests.append(digest)
    return digests, tree


def chunk_lines(
    digest: bytes, tree: Mapping[bytes, chunks.Chunk], numbers: dict[bytes, int], files: media.Files
) -> Iterator[str]:
    """Each chunk not yet numbered, after the chunks that it joins."""
    if digest in numbers:
        return
    chunk = tree[digest]
    written: object
    if isinstance(chunk, tuple):
        for child in chunk:
            yield from chunk_lines(child, tree, numbers, files)
        written = [numbers[child] for child in chunk]
    elif sha256 := media.take(chunk, files):
        written = {"media": sha256}
    else:
        try:
            written = chunk.decode()
        except UnicodeDecodeError:
            written = {"base64": base64.b64encode(chunk).decode()}
    numbers[digest] = len(numbers)
    yield json.dumps(written, ensure_ascii=False, separators=(",", ":"))


def _piece(item: Any, place: str) -> bytes:
    try:
        return item.encode() if isinstance(item, str) else base64.b64decode(item["base64"], validate=True)
    except (TypeError, KeyError, ValueError):
        raise refusal(place, "should be text, base64, media, or a list of earlier chunks") from None
