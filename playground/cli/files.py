"""Reads the files that a command is given."""

import io
import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from playground.cli.output import note, warn
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.request import Tool

if TYPE_CHECKING:
    from playground.transcripts import Imported, Source, Transcript

_SKIPS_SHOWN = 10
_DOCUMENT_SUFFIXES = (".txt", ".md", ".markdown", ".pdf")


def read_bytes(path: Path) -> bytes:
    """A file's content, or standard input's for `-`."""
    from playground.transcripts import check_file_size

    piped = str(path) == "-"
    data = io.BytesIO()
    try:
        known_size = 0 if piped else path.stat().st_size
        with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
            # In pieces, since a pipe does not tell its size and may never end.
            opening = piece = file.read(1 << 20)
            while piece:
                data.write(piece)
                check_file_size(max(known_size, data.tell()), opening)
                piece = file.read(1 << 20)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return data.getvalue()


def source(path: Path) -> "Source":
    """A file or folder, which is read as it is needed. A pipe can be read only once, so that is done now."""
    is_on_disk = str(path) != "-" and (path.is_file() or path.is_dir())
    return path if is_on_disk else ("" if str(path) == "-" else path.name, read_bytes(path))


def read_all(path: Path, number: int | None = None) -> "tuple[Transcript, ...]":
    """Every readable conversation in a file, or only the one that `--conversation` names."""
    return read_with_skips(path, number)[0]


def read_with_skips(path: Path, number: int | None) -> "tuple[tuple[Transcript, ...], tuple[str, ...]]":
    """As `read_all`, with what was left out of it. A command that passes or fails must not pass on that."""
    imported = _imported(path, number)
    return imported.transcripts if number is None else (imported.pick(number),), imported.skipped_in(number)


def read_one(path: Path, number: int | None = None) -> "Transcript":
    """The conversation that `--conversation` names, or else the first readable one."""
    imported = _imported(path, number)
    transcript = imported.pick(number).sendable()
    if number is None and imported.total > 1:
        note(
            f"This file holds {imported.total:,} conversations, and this is number {transcript.number}. "
            "Choose another with --conversation N."
        )
    return transcript


def _imported(path: Path, number: int | None) -> "Imported":
    from playground.transcripts import read_files

    imported = read_files([source(path)])
    if number is not None:
        imported.pick(number)  # If it is the skipped one, that is an error and not also a warning.
    warn_of(imported.skipped, imported.cautions)
    return imported


def warn_of(skipped: Sequence[str], cautions: Sequence[str] = ()) -> None:
    for reasons, rest in ((skipped, "were skipped"), (cautions, "warnings are not shown")):
        for reason in reasons[:_SKIPS_SHOWN]:
            warn(reason)
        if len(reasons) > _SKIPS_SHOWN:
            warn(f"{len(reasons) - _SKIPS_SHOWN:,} more {rest}.")


def read_tools(path: Path) -> tuple[Tool, ...]:
    from playground.transcripts import read_tool_list

    data = read_bytes(path)
    try:
        tools, left_out = read_tool_list(data)
    except InputError as error:
        raise InputError(f"--tools {path}: {error}") from None
    if left_out:
        warn(f"These tools are not functions, and are left out: {', '.join(left_out[:_SKIPS_SHOWN])}.")
    return tools


def read_documents(paths: Iterable[Path]) -> tuple[Document, ...]:
    """The documents in files and folders. One that cannot be read is reported, and the others load."""
    from playground.tools import read_document

    found = {file.resolve(): (file, name) for path in paths for file, name in _documents_at(path)}
    files: dict[str, Path] = {}
    for file, name in found.values():
        # Citations go by name, so two files must not share one.
        files[file.as_posix() if name in files else name] = file
    documents, problems = [], []
    for name, file in files.items():
        try:
            documents.append(read_document(name, read_bytes(file)))
        except InputError as error:
            problems.append(str(error))
    if problems and not documents:
        raise InputError(" ".join(problems))
    for problem in problems:
        warn(problem)
    return tuple(documents)


def _documents_at(path: Path) -> list[tuple[Path, str]]:
    if not path.exists():
        raise InputError(f"--documents {path}: there is no such file or folder.")
    if not path.is_dir():
        return [(path, path.name)]
    found = [
        (file, file.relative_to(path).as_posix())
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in _DOCUMENT_SUFFIXES
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not found:
        raise InputError(f"--documents {path}: this folder holds no text, Markdown or PDF file.")
    return found
