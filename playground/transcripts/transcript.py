"""A Transcript: a conversation with all that shapes its requests. And what a file's format has to supply."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from playground.core.billing import Usage
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError, Notice
from playground.core.message import check_size
from playground.core.model import DEFAULT_MODEL, Model, ProtocolName
from playground.core.note import Note
from playground.core.request import Parameters, Tool
from playground.core.setup import CustomTool, Setup, ToolSetup
from playground.store import Chat
from playground.transcripts.file_setup import own_model

UNDER_POLICY = "under a policy:"
"""Opens the session of a call to which `playground record` applied one."""


@dataclass(frozen=True, slots=True)
class Transcript:
    title: str
    conversation: Conversation
    tools: tuple[Tool, ...] = ()
    model: str = ""
    """As the file names it, fit to show. It need not be `PROVIDER:NAME`."""
    setup: Setup | None = None
    """This, the Notes and the documents come only from our own export."""
    notes: tuple[Note, ...] = ()
    documents: tuple[Document, ...] = ()
    number: int = 1
    """Its place in the file, from 1. Skipped conversations have their places too."""
    parameters: Parameters | None = None
    """This and the rest come only from a request body."""
    unused: tuple[str, ...] = ()
    """Its fields that are not kept, since they hold a secret or a placeholder such as `$MAX_TOKENS`."""
    protocol: ProtocolName | None = None
    calls: tuple[Call, ...] = field(default=(), compare=False)
    """From a log, in order. Its `conversation` then holds all that was said, once, even if that was later
    trimmed away. Abandoned branches and side calls, such as a title's, are only here."""
    parent: int | None = None
    """For a subagent, the number of the conversation that started it."""
    stated_usage: Usage | None = None
    """This and `stated_cost` are totals, from a log that has none for each call."""
    stated_cost: Decimal | None = None
    format: str = field(default="", compare=False)

    @classmethod
    def of_chat(cls, chat: Chat) -> "Transcript":
        notes, documents = tuple(chat.notes), tuple(chat.documents)
        return cls(chat.title, chat.conversation, setup=chat.setup, notes=notes, documents=documents)

    def sendable(self) -> "Transcript":
        """Itself, if its messages can be sent. A log may hold calls whose messages cannot."""
        # Our own export of a conversation not yet begun still has a setup to offer.
        if self.setup is None and not any(each.text.strip() or each.tool_calls for each in self.conversation):
            raise InputError("The conversation has no messages, or only blank ones.")
        for number, message in enumerate(self.conversation, 1):
            try:
                check_size(message.text)
            except InputError as error:
                raise InputError(f"Message {number}: {error}") from None
        return self

    @property
    def under_policy(self) -> bool:
        return any(UNDER_POLICY in call.request.session for call in self.calls[:1])

    @property
    def is_request(self) -> bool:
        """Whether it is a body to be sent, and not a saved conversation. Gemini's bodies name no model."""
        return self.parameters is not None and bool(self.model or self.protocol == "gemini")

    @property
    def own_model(self) -> Model | None:
        """None if the file names none, or none that we can place."""
        return own_model(self.model, self.protocol)

    def as_setup(self, model: str = DEFAULT_MODEL) -> Setup:
        """Our own export's setup, or else the file's tools and settings. `model` is for a file with none."""
        if self.setup:
            return self.setup
        setup = Setup(
            str(self.own_model or model), tools=ToolSetup(custom=tuple(map(CustomTool, self.tools)))
        )
        asked = self.parameters or Parameters()
        if asked.reply_limit is None and asked.extra is None:  # Only a real body means "no limit" by that.
            return setup.with_parameters(replace(asked, reply_limit=setup.reply_limit))
        return replace(setup.with_parameters(asked), room_for_reasoning=False)


@dataclass(frozen=True, slots=True)
class Imported:
    format: str
    transcripts: tuple[Transcript, ...]
    """Never empty."""
    notices: tuple[Notice, ...] = ()
    """What was left out, and what could be read in two ways."""
    unreadable: Mapping[int, str] = field(default_factory=dict)
    """Why a conversation was left out, by its number."""

    @property
    def skipped(self) -> tuple[str, ...]:
        return tuple(notice.text for notice in self.notices if notice.kind == "skipped")

    @property
    def cautions(self) -> tuple[str, ...]:
        return tuple(notice.text for notice in self.notices if notice.kind not in ("skipped", "uncounted"))

    @property
    def calls(self) -> tuple[Call, ...]:
        """Those that were recorded, one conversation after another."""
        return tuple(call for transcript in self.transcripts for call in transcript.calls)

    @property
    def total(self) -> int:
        """How many conversations the file holds, readable or not."""
        return len(self.transcripts) + len(self.unreadable)

    def skipped_in(self, number: int | None) -> tuple[str, ...]:
        """What was left out of the whole file, or what may have belonged to that one conversation."""
        others = set() if number is None else set(self.unreadable.values())
        return tuple(reason for reason in self.skipped if reason not in others)

    def pick(self, number: int | None = None) -> Transcript:
        """The conversation at that place in the file, or the first readable one."""
        if number is None:
            return self.transcripts[0]
        for transcript in self.transcripts:
            if transcript.number == number:
                return transcript
        raise InputError(
            self.unreadable.get(number)
            or f"There is no conversation {number}: this file holds {self.total:,}, numbered from 1."
        )


LINE_LOOKED_AT = 2_000
"""How much of a line a TextFormat is shown, to recognise it by."""


class NotATranscript(InputError):
    """No format knows it. In a zip, such a file is passed over in silence."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """One conversation's place in a file. It is read apart, so that a broken one costs only itself."""

    format: str
    """Empty if it could not be told."""
    read: Callable[[], Transcript]
    title: str = ""
    place: str = ""
    """Such as "line 7", where the number of the conversation would not lead to it."""


Found = Candidate | Notice


@dataclass(frozen=True, slots=True)
class JsonFormat:
    """A conversation as one JSON object, whether it stands alone, in a list or on a line."""

    name: str
    label: str
    recognises: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any]], Transcript]


@dataclass(frozen=True, slots=True)
class TextFormat:
    name: str
    label: str
    recognises: Callable[[str], bool]
    """Whether a line could be its first. The earliest line that any format recognises decides."""
    read: Callable[[str], Iterable[Found] | None]
    """None if the text as a whole is not in this format after all."""
