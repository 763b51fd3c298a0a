"""One application of a policy: read the arguments, ask for the Notes that are due, and assemble."""

import inspect
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from playground.api import thinking
from playground.api.shapes import Applied, Fate, Json, sendable, shape_of
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, ProviderBlock, well_formed
from playground.core.model import DEFAULT_MODEL, Model, ProtocolName
from playground.core.note import Note
from playground.core.request import CACHE_LIFETIMES, Parameters
from playground.core.setup import Setup
from playground.core.sources import with_tools_together
from playground.families import family_of
from playground.memory import (
    AssemblyInputs,
    NoteJob,
    assemble,
    fact_lines,
    is_partial,
    next_note,
    parse_policy,
)
from playground.text.search import EndpointEmbedder
from playground.tokens import counter_for, shares_as_read
from playground.wire import unstreamed_body


def listed(values: Iterable[Any] | None, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable | None):
        raise InputError(f"{name} must be a list, not {type(values).__name__}.")
    return [] if values is None else list(values)


def check_function(name: str, function: object, instead: str = "") -> None:
    """With `instead`, which says what to do, an async function is refused."""
    if function is not None and not callable(function):
        raise InputError(f"{name} must be a function, not {type(function).__name__}.")
    if instead and inspect.iscoroutinefunction(function):
        raise InputError(f"{name} must be a plain function, not an async one. {instead}")


def check_summary_options(prompt: object, window: object) -> None:
    if not isinstance(prompt, str | None):
        raise InputError(f"summary_prompt must be text, not {type(prompt).__name__}.")
    if window is not None and (not isinstance(window, int) or window < 1):
        raise InputError("summary_window must be a whole number of tokens, such as 8192.")


def indexes(pinned: Iterable[Any], length: int) -> set[int]:
    chosen = listed(pinned, "pinned")
    for at in chosen:
        if isinstance(at, bool) or not isinstance(at, int) or not -length <= at < length:
            raise InputError(f"pinned holds {at!r}, which is not an index into the {length:,} messages.")
    return {at % length for at in chosen}


def caching(cache: Any) -> Parameters:
    if not isinstance(cache, bool) and cache not in CACHE_LIFETIMES:
        raise InputError(f"cache must be True, False or a lifetime: {', '.join(CACHE_LIFETIMES)}.")
    return Parameters(cache_control=bool(cache), cache_lifetime=None if isinstance(cache, bool) else cache)


class Application:
    def __init__(
        self,
        messages: Iterable[Any],
        policy: str,
        *,
        model: str = DEFAULT_MODEL,
        system: Any = None,
        tools: Iterable[Mapping[str, Any]] | None = None,
        pinned: Iterable[int] = (),
        facts: Iterable[str] = (),
        notes: Iterable[Mapping[str, Any]] | None = None,
        cache: bool | str = False,
        summary_prompt: str = "",
        summary_window: int | None = None,
        embed: Callable[[Sequence[str]], Sequence[Sequence[float]]] | None = None,
        protocol: ProtocolName | None = None,
    ) -> None:
        """`protocol` says that the messages are a request's on its way, as all earlier ones were."""
        if not isinstance(policy, str) or not isinstance(model, str):
            raise InputError(
                f'The policy and the model are text, such as "tokens:4000" and "{DEFAULT_MODEL}".'
            )
        if messages is None:
            raise InputError("messages must be a list, not None.")
        check_function("embed", embed, "Pass a blocking one.")
        check_summary_options(summary_prompt, summary_window)
        self._policy, self._model = parse_policy(policy), Model.parse(model)
        self._setup = Setup(model=model).with_parameters(caching(cache))
        own = listed(messages, "messages")
        self._shape = shape = shape_of(own, system, listed(tools, "tools"), self._model, protocol)
        blocks = (part for each in shape.messages for part in each.parts if isinstance(part, ProviderBlock))
        counted_as = next(
            (
                Model(b.protocol, self._model.name)
                for b in blocks
                if b.protocol not in ("openai-chat", self._model.protocol)
            ),
            self._model,
        )
        if (self._model.provider, counted_as.provider) == ("openai", "openai-responses"):
            self._setup = replace(self._setup, model=str(counted_as))  # Chat Completions cannot carry them.
        pins = {at for index in indexes(pinned, len(own)) for at in shape.places[index]}
        self._conversation = _continued(
            [replace(each, pinned=True) if at in pins else each for at, each in enumerate(shape.messages)]
        )
        given = list(map(_checked_note, listed(notes, "notes")))
        self._sent = [each for each in given if each["kind"] == thinking.KIND]
        self._notes = read_notes(given, listed(facts, "facts"))
        is_claude = family_of(self._model).maker == "anthropic" or bool(shape.signed)
        keeps_notes = notes is not None or self._policy.summarises or self._policy.keeps_facts
        self._notes_requests = is_claude and keeps_notes
        self._inputs = AssemblyInputs(
            counter_for(counted_as),
            tools=shape.tools,
            notes=self._notes,
            summary_prompt=summary_prompt or "",
            summary_window=summary_window,
            embedder=EndpointEmbedder(embed, embed) if embed else None,
        )
        if self._policy.preset.clears:
            from playground.pricing import cache_prices

            self._inputs = replace(self._inputs, cache_prices=cache_prices(self._model))
        if protocol and shape.signed:
            key = (self._policy, self._model, shape.tools)
            self._sent = thinking.notes_if_applied(self._conversation, shape.signed, key, self._context_at)

    def jobs(self, summarise: object) -> Iterator[NoteJob]:
        """The calls to make first. Pass each one's reply to `note` before asking for the next."""
        if not (self._policy.summarises or self._policy.keeps_facts):
            return
        if summarise is None:
            raise InputError(
                f"{self._policy} asks a model for summaries or facts. Pass summarise=, a function that takes "
                "messages and a reply limit and returns the reply's text."
            )
        if not self._inputs.summary_window:
            from playground.pricing import facts_for

            self._inputs = replace(self._inputs, summary_window=facts_for(self._model).window)
        while job := next_note(self._conversation, self._policy, self._inputs):
            yield job

    def note(self, job: NoteJob, reply: object) -> None:
        if not isinstance(reply, str):
            raise InputError(f"summarise must return the reply's text, not {type(reply).__name__}.")
        self._notes.append(job.note(reply))

    def changes(self) -> tuple[list[Any] | None, Context]:
        """The messages to send, or None if they are the caller's as they stand."""
        context, stale = assemble(self._conversation, self._policy, self._inputs), frozenset[int]()
        if signed := self._shape.signed:
            stale = thinking.check_thinking(context, signed, self._sent, self._context_at).stale
        is_same = not stale and all(span.fate == "whole" for span in context.spans)
        return None if is_same else self._shape.write(context, stale), context

    def result(self) -> Applied:
        context = assemble(self._conversation, self._policy, self._inputs)
        for warning in filter(None, (context.over_budget, context.shortened)):
            warnings.warn(warning, stacklevel=3)

        shape, by_source = self._shape, with_tools_together(context.by_source)
        checked = thinking.Thinking(frozenset(), [])
        if shape.signed or self._notes_requests:
            checked = thinking.check_thinking(context, shape.signed, self._sent, self._context_at)
        if checked.stale and by_source["reasoning"]:
            shares = shares_as_read(sendable(context, shape.signed, checked.stale), self._inputs.counter)
            by_source["reasoning"] = sum(each.get("reasoning", 0) for each in shares)

        def request() -> Json:
            setup = self._setup
            if shape.extra and "tools" in shape.extra.values:
                setup = replace(setup, extra=shape.extra)
            messages = sendable(context, shape.signed, checked.stale)
            return unstreamed_body(setup.request(messages, context.tools))

        return Applied(
            shape.write(context, checked.stale),
            sum(by_source.values()),
            context.exact,
            {str(source): tokens for source, tokens in by_source.items()},
            [_fate(context, places) for places in self._shape.places],
            write_notes(self._notes, context) + (checked.notes if self._notes_requests else []),
            context.over_budget,
            request,
        )

    def _context_at(self, length: int) -> Context:
        return assemble(self._conversation.upto(length), self._policy, self._inputs)


def _fate(context: Context, places: Sequence[int]) -> Fate:
    """An Anthropic turn may hold several results. It is whole only if all of them are."""
    spans = [context.span_of(at) for at in places]
    span = next((span for span in spans if span.fate != "whole"), spans[0])
    partly = not span.sent and any(each.sent for each in spans)
    return Fate("masked" if partly else span.fate, span.why, span.score)


_recent = deque[Conversation](maxlen=8)
_remembering = threading.Lock()


def _continued(messages: list[Message]) -> Conversation:
    """Extends a conversation seen lately if this one continues it, so that its indexes are not rebuilt."""
    with _remembering:
        known = next((each for each in _recent if list(each) == messages[: len(each)]), None)
        if known is not None:
            _recent.remove(known)
        conversation = known or Conversation()
        for message in messages[len(conversation) :]:
            conversation = conversation.append(message)
        _recent.appendleft(conversation)
    return conversation


_NOTE_FIELDS = {"kind": str, "text": str, "upto": int, "covers": str, "recipe": str}
_NOTES_KEPT = 4
"""Of each kind, besides the one in use, so that an edit rolls on from an earlier one."""


def read_notes(notes: list[Json], facts: list[Any]) -> list[Note]:
    made = (each for each in notes if each["kind"] != thinking.KIND)
    return _with_facts(
        [Note(e["kind"], well_formed(e["text"]), e["upto"], e["covers"], e["recipe"]) for e in made], facts
    )


def write_notes(notes: list[Note], context: Context) -> list[Json]:
    return [{name: getattr(note, name) for name in _NOTE_FIELDS} for note in _worth_keeping(notes, context)]


def _checked_note(raw: object) -> Json:
    if (
        not isinstance(raw, Mapping)
        or not all(isinstance(raw.get(name), kind) for name, kind in _NOTE_FIELDS.items())
        or raw["kind"] not in ("summary", "facts", thinking.KIND)
    ):
        raise InputError("notes must be the `notes` of an earlier result. Leave it out to start afresh.")
    return {name: raw[name] for name in _NOTE_FIELDS}


def _with_facts(notes: list[Note], facts: list[Any]) -> list[Note]:
    """A list that was rolled forward from other typed facts no longer holds."""
    if not all(isinstance(fact, str) for fact in facts):
        raise InputError('facts must be a list of text, such as ["We use Vue 3."].')
    text = "\n".join(fact_lines(well_formed("\n".join(facts))))
    if text == next((note.text for note in notes if note.kind == "facts" and note.upto == 0), ""):
        return notes
    others = [note for note in notes if note.kind != "facts"]
    return [*others, Note("facts", text)] if text else others


def _worth_keeping(notes: list[Note], context: Context) -> list[Note]:
    whole = [note for note in notes if not is_partial(note)]
    wanted = {note.id for note in (*context.notes, *(note for note in notes if note.upto == 0))}
    for kind in ("summary", "facts"):
        wanted.update([note.id for note in whole if note.kind == kind][-_NOTES_KEPT - 1 :])
    return [note for note in notes if note.id in wanted]
