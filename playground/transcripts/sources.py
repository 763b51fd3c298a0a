"""The files behind what a user opens: one file, several, a folder or a zip."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from playground.core.errors import InputError
from playground.transcripts.archive import is_likely, unpack_zstd, unzip
from playground.transcripts.limits import check_file_size, is_zip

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
