"""The files in a zip that may hold conversations. Nothing is written to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from playground.core.errors import InputError
from playground.transcripts import limits

_SUFFIXES = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".har",
    ".traj",
    ".log",
    ".csv",
    ".tsv",
    ".txt",
    ".md",
    ".zip",
    ".zst",
)
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)


@dataclass
class _Allowance:
    """Shared by a zip and the zips inside it."""

    most: int
    unzipped: int = 0

    def take(self, size: int) -> None:
        self.unzipped += size
        if self.unzipped > self.most:
            raise InputError(
                f"This zip unzips to {self.unzipped / 1e6:,.0f} MB and the limit is "
                f"{self.most / 1e6:,g} MB. Unzip it and import its files one at a time."
            )


def unzip(data: bytes, most_bytes: int | None = None) -> Iterator[tuple[str, bytes]]:
    """The name and content of each likely file, one at a time, in the zip's own order."""
    try:
        yield from _files(
            data, 1, _Allowance(min(most_bytes or limits.MAX_TEXT_BYTES, limits.MAX_TEXT_BYTES))
        )
    except InputError:
        raise
    except _DAMAGED:
        raise InputError("This zip is damaged or was cut short. Download it again.") from None


def _files(data: bytes, depth: int, allowance: _Allowance) -> Iterator[tuple[str, bytes]]:
    if depth > limits.MAX_ZIP_DEPTH:
        raise InputError(
            f"This zip has zips nested more than {limits.MAX_ZIP_DEPTH} deep, which is the limit. "
            "Unzip it and import the file inside."
        )
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = _likely(archive.infolist())
        allowance.take(sum(member.file_size for member in members))
        for member in members:
            content = _read(archive, member)
            if limits.is_zip(content):
                yield from _files(content, depth + 1, allowance)
            else:
                yield member.filename, content


def is_likely(name: str) -> bool:
    """Whether a file in a zip or a folder is worth trying."""
    return name.lower().endswith(_SUFFIXES) and not PurePosixPath(name).name.startswith(".")


def _likely(members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    """An export also holds the files that its user once uploaded, and those are not its conversations."""
    readable = [member for member in members if is_likely(member.filename)]
    named = [
        member
        for member in readable
        if (name := PurePosixPath(member.filename).name.lower()).startswith("conversations")
        and name.endswith((".json", ".zip"))
    ]
    return named or readable


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the size that the zip declares. Only Deflate can be stopped there."""
    if member.flag_bits & 1:
        raise InputError(f"{member.filename} is locked with a password. Unzip it and import the file.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{member.filename} is not compressed with Deflate. Unzip it and import the file.")
    with archive.open(member) as file:
        return file.read(member.file_size)


def unpack_zstd(data: bytes, most_bytes: int | None = None) -> bytes:
    """Codex packs its older logs so."""
    import zstandard

    allowance, pieces = _Allowance(min(most_bytes or limits.MAX_TEXT_BYTES, limits.MAX_TEXT_BYTES)), []
    try:
        with zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True) as reader:
            while piece := reader.read(1 << 22):
                allowance.take(len(piece))
                pieces.append(piece)
    except zstandard.ZstdError:
        raise InputError("This .zst file is damaged. Copy it again, or unpack it with zstd -d.") from None
    return b"".join(pieces)
