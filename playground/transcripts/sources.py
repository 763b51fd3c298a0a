"""The files behind what a user opens: one, several, a folder or a zip. Nothing is written to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

from playground.core.errors import InputError
from playground.transcripts import limits
from playground.transcripts.limits import check_file_size, is_zip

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


_ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True, slots=True)
class File:
    name: str
    """Empty where it is the only one, so that messages need not name it."""
    content: Path | bytes
    was_chosen: bool = True
    """False for what merely lay in a folder or a zip, and may be anything."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with (
                self.content.open("rb")
                if isinstance(self.content, Path)
                else io.BytesIO(self.content) as file
            ):
                yield file
        except OSError as error:
            raise InputError(f"{self.content!s} cannot be read: {error.strerror}.") from None

    def read(self, size: int = -1) -> bytes:
        with self.open() as file:
            return file.read(size)

    @property
    def size(self) -> int:
        with self.open() as file:
            return file.seek(0, io.SEEK_END)


Source = Path | tuple[str, bytes] | File
"""A file or folder on disk, a name with its content, or a file that has been listed."""


def listed(sources: Sequence[Source]) -> list[File]:
    """Zips are still whole. Each file is checked against the size limit before any is read."""
    files: list[File] = []
    for source in sources:
        if isinstance(source, File):
            files.append(source)
        elif isinstance(source, tuple):
            files.append(File(source[0] if len(sources) > 1 else "", source[1]))
        elif source.is_dir():
            found = ((path.relative_to(source).as_posix(), path) for path in sorted(source.rglob("*")))
            files += [
                File(str(path) if len(sources) > 1 else name, path, was_chosen=False)
                for name, path in found
                if is_likely(name) and path.is_file()
            ]
        else:
            files.append(File(str(source) if len(sources) > 1 else "", source))
    for file in files:
        check_file_size(file.size, file.read(4))
    return files


def unpacked(file: File, most_unzipped: int | None) -> Iterator[File]:
    if file.read(4) == _ZSTD:
        yield replace(file, content=unpack_zstd(file.read(), most_unzipped))
    elif is_zip(file.read(4)):
        for name, content in unzip(file.read(), most_unzipped):
            yield from unpacked(
                File("/".join(filter(None, (file.name, name))), content, False), most_unzipped
            )
    else:
        yield file
