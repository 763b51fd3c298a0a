"""A Lesson, as its file gives it. A faulty file is reported, and the others still load."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from playground.analysis.templates import BUILT_IN
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import MAX_MESSAGE_CHARACTERS
from playground.core.model import Model
from playground.core.setup import MockSetup, Setup
from playground.core.validation import faults_in
from playground.features.lessons.vocabulary import (
    FACT,
    FIGURE,
    Action,
    Changes,
    Condition,
    Figured,
    Prose,
    ScriptedMessage,
    Section,
    Some,
    among,
    with_changes,
)
from playground.text.decoding import decode_text
from playground.text.yaml_reader import read_yaml
from playground.tools import sample_documents

FORMAT = 1
Control = Literal[
    "memory", "window", "extras", "stored_transcript", "protocols", "add", "system_prompt", "roles", "json"
]


def _named_texts(documents: object) -> object:
    if documents == "sample":
        return {document.name: document.text for document in sample_documents()}
    if not isinstance(documents, dict):
        raise InputError("write sample, or each document as its name, a colon and its text")
    return documents


class Prediction(Section):
    question: Prose
    options: tuple[Prose, ...] = Field(min_length=2, max_length=5)
    answer: int
    """From 1."""
    why: Prose

    @model_validator(mode="after")
    def _is_an_option(self) -> Self:
        if not 1 <= self.answer <= len(self.options):
            raise InputError(f"answer must be the number of an option, from 1 to {len(self.options)}")
        return self


class LessonStep(Section):
    do: Prose
    hint: Prose
    show: tuple[Action, ...] = Field(min_length=1, max_length=20)
    check: tuple[Condition, ...] = Field(min_length=1, max_length=20)
    turns: int = Field(1, ge=1, le=20)
    """How many turns must each meet the whole check."""
    then: Figured
    """What to notice once it has passed."""
    otherwise: Figured = (
        "Your request was as the step asked. This model's reply is not the one that the lesson describes: "
        "real models only tend that way."
    )
    """In place of `then`, if a real model did not reply as the check describes."""
    view: Literal["chart", "prompt", "tokens", "position"] = "chart"
    templates: Some[Annotated[str, among(BUILT_IN)]] = ("chatml",)
    notes: Prose = ""

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        if sum(action.kind == "say" for action in self.show) < self.turns:
            raise InputError(f"show needs at least {self.turns} say, since checks read only what was sent")
        return self


class Lesson(Section):
    format: Annotated[int, Field(ge=FORMAT, le=FORMAT)]
    id: Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]{0,59}$")]
    title: Annotated[Prose, StringConstraints(max_length=80)]
    about: Prose
    setup: Changes = {}  # noqa: RUF012 (pydantic copies it)
    messages: tuple[ScriptedMessage, ...] = Field((), max_length=100)
    documents: Annotated[dict[Prose, Prose], BeforeValidator(_named_texts)] = {}  # noqa: RUF012 (as above)
    controls: Some[Control] = ()
    models: Some[Annotated[str, AfterValidator(lambda name: str(Model.parse(name)))]] = ()
    facts: dict[
        Annotated[str, StringConstraints(pattern=r"^[a-z_]+$")],
        Prose,
    ] = {}  # noqa: RUF012 (as above)
    takes_own_prompt: bool = False
    """Whether a room's own system prompt takes the place of the first message."""
    board: dict[Prose, Prose] = {}  # noqa: RUF012 (as above)
    """The facts that a repair should keep, each as a name and its words. In a room, repairs are handed in."""
    predict: Prediction
    steps: tuple[LessonStep, ...] = Field(min_length=1, max_length=12)
    takeaway: Prose
    notes: Prose = ""

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        added = [action.add for step in self.steps for action in step.show if action.add]
        size = sum(
            len(text) * said.repeat for said in (*self.messages, *added) for text in said.texts.values()
        )
        if size > MAX_MESSAGE_CHARACTERS:
            raise InputError(
                f"messages: they come to over {MAX_MESSAGE_CHARACTERS:,} characters. Repeat less"
            )
        for place, word in self._words():
            if (fact := FACT.fullmatch(word)) and fact[1] not in self.facts:
                raise InputError(f"{place}: {word} is not listed under facts")
        first = self.steps[0]
        texts = (first.then, *(condition.missing for condition in first.check))
        if any(getattr(condition.value, "than_before", None) for condition in first.check) or any(
            figure[1] for text in texts for figure in FIGURE.finditer(text)
        ):
            raise InputError("steps[1]: the first step has no step before it to compare with")
        return self

    def _words(self) -> Iterator[tuple[str, str]]:
        for number, step in enumerate(self.steps, 1):
            for field, entries in (("check", step.check), ("show", step.show)):
                for at, entry in enumerate(entries, 1):
                    if isinstance(entry.value, tuple) and entry.kind != "body_has":
                        yield from ((f"steps[{number}].{field}[{at}]", word) for word in entry.value)

    def with_own_prompt(self, prompt: str) -> Self:
        if not (prompt and self.takes_own_prompt):
            return self
        return self.model_copy(
            update={"messages": (ScriptedMessage(system=prompt, repeat=1), *self.messages[1:])}
        )

    def needs_mock(self, step: LessonStep) -> str:
        """Why the step cannot be done on a real model, or nothing."""
        conditions = [condition for each in self.steps for condition in each.check]
        has_price = any(each.kind == "cost_usd" and not each.value.than_before for each in conditions)
        if has_price or any(each.kind == "cached_tokens" for each in conditions):
            return "this lesson is about one provider's prices and cache"
        kinds = {condition.kind for condition in step.check}
        if kinds & {"protocol", "body_has"}:
            return "this step is about a provider's own protocol"
        if kinds & {"tool_called", "result_has", "guard_fired"}:
            return "this step needs a model that always calls the tool or trips the guard"
        return ""

    def opening(self) -> Conversation:
        return Conversation(message for said in self.messages for message in said.messages())

    def opening_setup(self) -> Setup:
        return with_changes(Setup(mock=MockSetup(words_per_second=0)), self.setup)

    def opening_documents(self) -> tuple[Document, ...]:
        return tuple(Document(name, text) for name, text in self.documents.items())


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
