"""Applies any memory policy to a plain list of OpenAI-shaped messages, in your own program."""

import inspect
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from playground.core.context import Context, Item
from playground.core.conversation import Conversation
from playground.core.errors import InputError, PlaygroundError
from playground.core.message import Message, well_formed
from playground.core.model import DEFAULT_MODEL, Model
from playground.core.note import Note
from playground.memory import (
    AssemblyInputs,
    assemble,
    fact_lines,
    is_partial,
    next_note,
    parse_policy,
    snippet,
)
from playground.text.search import EndpointEmbedder
from playground.tokens import counter_for
from playground.wire import read_messages, read_tools, write_messages

__all__ = ["Applied", "Fate", "InputError", "PlaygroundError", "apply_policy", "snippet"]

Json = dict[str, Any]
_NOTE_FIELDS = {"kind": str, "text": str, "upto": int, "covers": str, "recipe": str}
_NOTES_KEPT = 4
"""Of each kind, besides the one in use, so that an edit rolls on from an earlier one."""


@dataclass(frozen=True, slots=True)
class Fate:
    """What became of one message."""

    fate: str
    """`whole`, `retrieved`, `masked`, `summarised` or `dropped`."""
    why: str
    """A short phrase for people. Its wording may change."""
    score: float | None = None
    """For a retrieved turn, from 0 to 1, where the best match is 1."""


@dataclass(frozen=True, slots=True)
class Applied:
    messages: list[Any]
    """What to send. A message that is sent as it is, is your own object."""
    tokens: int
    """The whole prompt, tool definitions included."""
    exact: bool
    """False if `tokens` is an estimate."""
    by_source: dict[str, int]
    fates: list[Fate] = field(repr=False)
    """One for each message that you passed, in order."""
    notes: list[Json] = field(repr=False)
    """Summaries and facts, as JSON values. Pass them to the next call, so that they are not made again."""
    over_budget: str = ""
    """Says by how much, if what must always be sent is more than the budget."""


def apply_policy(
    messages: Iterable[Any],
    policy: str,
    *,
    model: str = "openai:gpt-4o",
    tools: Iterable[Mapping[str, Any]] | None = None,
    pinned: Iterable[int] = (),
    facts: Iterable[str] = (),
    notes: Iterable[Mapping[str, Any]] | None = None,
    summarise: Callable[[list[Json], int], str] | None = None,
    summary_prompt: str = "",
    summary_window: int | None = None,
    embed: Callable[[Sequence[str]], Sequence[Sequence[float]]] | None = None,
) -> Applied:
    """Chooses what to send of `messages`, which it never changes. Raises InputError for bad input.

    Args:
        messages: The whole conversation in the Chat Completions shape, ending with the new message.
        policy: Such as `window:20`, `tokens:4000,step=1000` or `hybrid:4000`.
        model: `PROVIDER:NAME`, which decides how tokens are counted.
        tools: The definitions that will be sent, which count against the budget.
        pinned: Indexes into `messages` of those that must stay.
        facts: Standing facts, sent under any policy.
        notes: `Applied.notes` from the previous call on this conversation.
        summarise: Sends the given messages to a model, with the given reply limit in tokens, and returns
            the reply's text. Needed by a policy that keeps a summary or facts.
        summary_prompt: Replaces the built-in instruction to the summariser.
        summary_window: The summariser's window in tokens, if it is not that of `model`.
        embed: Returns a vector for each text, for the `embed` option. By default, local MiniLM.
    """
    if not isinstance(policy, str) or not isinstance(model, str):
        raise InputError(f'The policy and the model are text, such as "tokens:4000" and "{DEFAULT_MODEL}".')
    _check_options(summarise, embed, summary_prompt, summary_window)
    chosen, counted_for = parse_policy(policy), Model.parse(model)
    if messages is None:
        raise InputError("messages must be a list, not None.")
    own = _listed(messages, "messages")
    plain = [each.model_dump(exclude_none=True) if hasattr(each, "model_dump") else each for each in own]
    conversation = _continued(_with_pins(read_messages(plain), _listed(pinned, "pinned")))
    kept = _with_facts([_read_note(note) for note in _listed(notes, "notes")], _listed(facts, "facts"))
    inputs = AssemblyInputs(
        counter_for(counted_for),
        tools=read_tools(_listed(tools, "tools")),
        notes=kept,
        summary_prompt=summary_prompt or "",
        embedder=EndpointEmbedder(embed, embed) if embed else None,
    )
    if chosen.summarises or chosen.keeps_facts:
        if summarise is None:
            raise InputError(
                f"{chosen} asks a model for summaries or facts. Pass summarise=, a function that takes "
                "messages and a reply limit and returns the reply's text."
            )
        inputs = replace(inputs, summary_window=summary_window or _window(counted_for))
        while job := next_note(conversation, chosen, inputs):
            kept.append(job.note(_text(summarise(write_messages(job.messages), job.reply_limit))))

    context = assemble(conversation, chosen, inputs)
    for warning in filter(None, (context.over_budget, context.shortened)):
        warnings.warn(warning, stacklevel=2)
    return Applied(
        [message for item in context.items for message in _written(item, context, own, plain)],
        context.tokens,
        context.exact,
        {str(source): tokens for source, tokens in context.by_source.items()},
        [
            fate
            for span in context.spans
            for fate in [Fate(span.fate, span.why, span.score)] * (span.stop - span.start)
        ],
        [{name: getattr(note, name) for name in _NOTE_FIELDS} for note in _worth_keeping(kept, context)],
        context.over_budget,
    )


def _check_options(summarise: object, embed: object, prompt: object, window: object) -> None:
    """At once, since a short conversation does not use them and the fault would show only later."""
    for name, function in (("summarise", summarise), ("embed", embed)):
        if function is not None and not callable(function):
            raise InputError(f"{name} must be a function, not {type(function).__name__}.")
        if inspect.iscoroutinefunction(function):
            raise InputError(
                f"{name} must be a plain function, not an async one. In async code, pass a blocking one "
                "and run apply_policy with asyncio.to_thread."
            )
    if not isinstance(prompt, str | None):
        raise InputError(f"summary_prompt must be text, not {type(prompt).__name__}.")
    if window is not None and (not isinstance(window, int) or window < 1):
        raise InputError("summary_window must be a whole number of tokens, such as 8192.")


def _listed(values: Iterable[Any] | None, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable | None):
        raise InputError(f"{name} must be a list, not {type(values).__name__}.")
    return [] if values is None else list(values)


def _with_pins(messages: list[Message], pinned: list[Any]) -> list[Message]:
    for at in pinned:
        if isinstance(at, bool) or not isinstance(at, int) or not -len(messages) <= at < len(messages):
            raise InputError(
                f"pinned holds {at!r}, which is not an index into the {len(messages):,} messages."
            )
        messages[at] = replace(messages[at], pinned=True)
    return messages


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


def _read_note(raw: object) -> Note:
    if (
        not isinstance(raw, Mapping)
        or not all(isinstance(raw.get(name), kind) for name, kind in _NOTE_FIELDS.items())
        or raw["kind"] not in ("summary", "facts")
    ):
        raise InputError("notes must be the `notes` of an earlier result. Leave it out to start afresh.")
    return Note(raw["kind"], well_formed(raw["text"]), raw["upto"], raw["covers"], raw["recipe"])


def _with_facts(notes: list[Note], facts: list[Any]) -> list[Note]:
    """A list that was rolled forward from other typed facts no longer holds."""
    if not all(isinstance(fact, str) for fact in facts):
        raise InputError('facts must be a list of text, such as ["We use Vue 3."].')
    text = "\n".join(fact_lines(well_formed("\n".join(facts))))
    if text == next((note.text for note in notes if note.kind == "facts" and note.upto == 0), ""):
        return notes
    return [note for note in notes if note.kind != "facts"] + [Note("facts", text)] * bool(text)


def _window(model: Model) -> int | None:
    from playground.pricing import facts_for

    return facts_for(model).window


def _text(reply: object) -> str:
    if not isinstance(reply, str):
        raise InputError(f"summarise must return the reply's text, not {type(reply).__name__}.")
    return reply


def _worth_keeping(notes: list[Note], context: Context) -> list[Note]:
    whole = [note for note in notes if not is_partial(note)]
    wanted = {note.id for note in (*context.notes, *(note for note in notes if note.upto == 0))}
    for kind in ("summary", "facts"):
        wanted.update([note.id for note in whole if note.kind == kind][-_NOTES_KEPT - 1 :])
    return [note for note in notes if note.id in wanted]


def _written(item: Item, context: Context, own: list[Any], plain: list[Any]) -> list[Any]:
    if item.message is None and item.stand_ins:
        return [
            write_messages([message])[0] if at in item.stand_ins.why else own[at]
            for at, message in enumerate(context.messages_of(item), item.start)
        ]
    if item.message is None:
        return own[item.start : item.stop]
    if item.start == item.stop:
        return write_messages([item.message])
    before, text = plain[item.start], item.message.text
    key = next((key for key in before if str(key).lower() == "content"), "content")
    if item.message.role == "user" and isinstance(before.get(key), list):
        # Images and other parts stay as they were, behind the text that was joined to them.
        joined = text.removesuffix(context.conversation[item.start].text)
        return [{**before, key: [{"type": "text", "text": joined}, *before[key]]}]
    return [{**before, key: text}]
