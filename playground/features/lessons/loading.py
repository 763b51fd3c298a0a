"""Reads the built-in lessons and a team's own. A faulty file is reported, and the others still load."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from playground.core.errors import InputError
from playground.core.validation import faults_in
from playground.features.lessons.lesson import FORMAT, Lesson
from playground.text.decoding import decode_text
from playground.text.yaml_reader import read_yaml

FOLDER_VARIABLE = "PLAYGROUND_LESSONS"
MAX_FILE_BYTES = 200_000
_BUILT_IN = Path(__file__).parents[2] / "data" / "lessons"
_FAULTS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Course:
    lessons: tuple[Lesson, ...]
    """The built-in ones, then the team's, each in the order of their file names."""
    problems: tuple[str, ...] = ()

    def find(self, id: str) -> Lesson | None:
        return next((lesson for lesson in self.lessons if lesson.id == id), None)

    def number(self, lesson: Lesson) -> int:
        return [each.id for each in self.lessons].index(lesson.id) + 1

    def beside(self, lesson: Lesson, offset: int) -> Lesson | None:
        at = self.number(lesson) - 1 + offset
        return self.lessons[at] if 0 <= at < len(self.lessons) else None


def load_course() -> Course:
    """Files are read every time and parsed only when they change, so an author sees an edit at once."""
    paths, problems = _files_in(_BUILT_IN), []
    if folder := os.environ.get(FOLDER_VARIABLE, "").strip():
        try:
            paths += (own := _files_in(Path(folder).expanduser()))
            problems += [] if own else [f"The folder that {FOLDER_VARIABLE} names has no .yaml file."]
        except OSError as error:
            problems.append(f"The folder that {FOLDER_VARIABLE} names cannot be read: {error.strerror}.")
    lessons: dict[str, tuple[Lesson, Path]] = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                lesson = read_lesson(file.read(MAX_FILE_BYTES + 1), path.name)
            if lesson.id in lessons:
                taken = lessons[lesson.id][1].name
                raise InputError(f"{path.name}: id: {taken} already has the id {lesson.id}. Choose another.")
            lessons[lesson.id] = (lesson, path)
        except InputError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"{path.name}: it cannot be read: {error.strerror}.")
    return Course(tuple(lesson for lesson, _ in lessons.values()), tuple(problems))


@lru_cache(maxsize=256)
def read_lesson(data: bytes, name: str) -> Lesson:
    """The InputError has a line for each fault, with the file's name and the field."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name}: a lesson may be at most {MAX_FILE_BYTES:,} bytes. Split it in two.")
    try:
        fields = read_yaml(decode_text(data), nulls=False)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not isinstance(fields, dict):
        raise InputError(f"{name}: it has no fields. A lesson starts with the line format: {FORMAT}.")
    if fields.get("format", str(FORMAT)) != str(FORMAT):
        raise InputError(
            f"{name}: format: this version reads format {FORMAT}. "
            "Correct the number, or update Context Playground if the file is newer."
        )
    try:
        return Lesson.model_validate(fields)
    except ValidationError as error:
        faults = faults_in(error)[:_FAULTS_SHOWN]
        raise InputError("\n".join(": ".join(filter(None, (name, *each))) for each in faults)) from None


def _files_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")
    )
