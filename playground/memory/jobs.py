"""A NoteJob: the call that rolls a summary or a list of facts forward by one pass.

A pass reads the Note so far and as many further messages as the summariser's window holds. A
message too long for one pass is read in pieces, and of a Note too long for it the opening is kept
as it stands, so nothing is replaced without having been seen.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from playground.core.counter import Counter
from playground.core.errors import InputError, ProviderError
from playground.core.message import Message, well_formed
from playground.core.note import Note, NoteKind
from playground.memory.notes import BULLET, fact_lines, opening, reach, recipe, written_out
from playground.memory.plan import UNLIMITED, Plan
from playground.memory.stages.summarise import summary_size
from playground.text.framing import Tag, frame, quote, unframe
from playground.text.sentences import sentence_spans

SUMMARY_PROMPT = (
    "Summarise the conversation in plain sentences, in its own language. Keep what the summary so far says, "
    "and add to it. Keep names, numbers, decisions and open questions; after a correction, keep only the "
    "new value."
)
FACTS_PROMPT = (
    "You keep a list of the lasting facts and rules that the user states. Keep the facts already listed, but "
    "let a correction replace the old value. Leave out questions and small talk, and add nothing of your "
    'own. Reply with the whole list, one "- " line per fact, or with "(none)".'
)
_TAGS: dict[NoteKind, Tag] = {"summary": "messages_to_summarise", "facts": "messages_to_extract_facts_from"}
_ASK = {"summary": "Write the summary", "facts": "Write the list"}
_EXAMPLES = {
    "summary": (
        "The user runs a shop that opens at 9.",
        "user: We now open at 8. What sells best?\nassistant: Rye bread.",
        "The user runs a shop that opens at 8. Rye bread sells best.",
    ),
    "facts": (
        "- The shop opens at 9.\n- Prices are in euros.",
        "user: Thanks! We now open at 8. Never offer discounts. What sells best?",
        "- The shop opens at 8.\n- Prices are in euros.\n- Never offer discounts.",
    ),
}
"""The Note so far, the new messages, and the reply."""
_UNRELATED = "The first exchange is an unrelated example."


def note_request(
    kind: NoteKind, so_far: str, lines: Sequence[str], words: int, own_prompt: str, with_example: bool
) -> tuple[Message, ...]:
    """Someone's own prompt goes without the example, whose style the model would follow instead."""
    prompt = own_prompt or (FACTS_PROMPT if kind == "facts" else SUMMARY_PROMPT)
    ask = f"{_ASK[kind]}, in at most {words} words."
    if own_prompt or not with_example:
        return (_question(kind, so_far, "\n".join(lines), f"{prompt} {ask}"),)
    before, said, reply = _EXAMPLES[kind]
    return (
        Message.of("system", f"{prompt} {_UNRELATED}"),
        _question(kind, before, said, ask),
        Message.of("assistant", reply),
        _question(kind, so_far, "\n".join(lines), ask),
    )


def _question(kind: NoteKind, so_far: str, said: str, ask: str) -> Message:
    parts = (frame(kind, so_far) if so_far else "", frame(_TAGS[kind], said), ask)
    return Message.of("user", "\n\n".join(filter(None, parts)))


FACTS_SHARE = 0.2
SHORTEST_FACTS, UNBUDGETED_FACTS, LONGEST_FACTS = 64, 500, 2000
LONGEST_PASS = 25_000
"""Tokens of messages in one call, however large the window: models skim what is longer."""
_SHORTEST_PASS = 24
_FRAME = 10
_ROOMY_WINDOW = 1024
"""A smaller one has no room for the worked example."""


@dataclass(frozen=True, slots=True)
class NoteJob:
    kind: NoteKind
    messages: tuple[Message, ...]
    """The request to send."""
    reply_limit: int
    draft: Note = field(repr=False)
    """The Note that the reply completes. Its text is that of the Note before."""
    unread: str = field(default="", repr=False)
    """The opening of the Note before, which the request had no room for and the reply cannot replace."""

    def note(self, text: str, *, by_mock: bool = False, call_id: str = "") -> Note:
        """The Note that a reply makes. An empty summary would lose the past, so it is a ProviderError."""
        blocks, outside = unframe(well_formed(text))
        text = next((block.text for block in blocks if block.tag == self.kind), outside).strip()
        if self.kind == "facts":
            found = _facts_in(text)
            text = "\n".join(dict.fromkeys(fact_lines(self.unread) + found)) if found else ""
        elif not text and not by_mock:
            raise ProviderError(
                "The summariser's reply was empty, so nothing was replaced. Retry, or choose another "
                "summary model.",
                "server",
            )
        elif text:
            text = self.unread + text
        return replace(self.draft, text=text or self.draft.text, by_mock=by_mock, call_id=call_id)


def _facts_in(reply: str) -> list[str]:
    """Where a model has made a list, whatever it says around the list is not a fact."""
    listed = "\n".join(line for line in reply.splitlines() if BULLET.match(line))
    return [fact for fact in fact_lines(listed or reply) if fact.strip("().\"' ").lower() != "none"]


def job_for(kind: NoteKind, plan: Plan) -> NoteJob:
    inputs, counter = plan.inputs, plan.inputs.counter
    carried = plan.summary if kind == "summary" else plan.facts
    before = carried.note if carried else None
    so_far = unread = ""
    reply_limit = wanted = _reply_limit(kind, plan, before)
    if window := inputs.summary_window:
        reply_limit = max(1, min(reply_limit, window // 4))

    own_prompt = inputs.summary_prompt.strip() if kind == "summary" else ""

    def request(lines: list[str]) -> tuple[Message, ...]:
        words, roomy = max(1, reply_limit * 3 // 5), not window or window >= _ROOMY_WINDOW
        return note_request(kind, so_far, lines, words, own_prompt, with_example=roomy)

    # The summariser may count differently from the conversation's model, so a tenth is left free.
    most = window * 9 // 10 - reply_limit - counter.priming if window else None
    if before:
        # However long the last reply ran, a third of the free space stays for new messages.
        free = UNLIMITED if most is None else most - sum(map(counter.message, request([]))) - _FRAME
        readable, whole = free * 2 // 3, written_out(before)
        # A list is written out again, so the reply must have room for what is read and for more.
        if (
            kind == "facts"
            and reply_limit < wanted
            and (_is_typed(before) or counter.text(whole) > reply_limit)
        ):
            readable = min(readable, reply_limit * 2 // 3)
        unread, so_far = _split(kind, whole, readable, counter)
    room = LONGEST_PASS if most is None else min(LONGEST_PASS, most - sum(map(counter.message, request([]))))
    while room >= _SHORTEST_PASS:
        lines, upto, characters = _read(kind, plan, before, room)
        messages = request(lines)
        if most is None or (excess := sum(map(counter.message, messages)) - most) <= 0:
            covers = plan.conversation.upto(upto).digest(upto)
            draft = Note(kind, before.text if before else "", upto, covers, recipe(kind, inputs, characters))
            return NoteJob(kind, messages, reply_limit, draft, unread)
        room -= min(excess, room // 2)
    raise InputError(
        f"The summariser's window of {window:,} tokens is too small for its prompt and its reply. "
        "Choose a larger window or another summary model, or shorten the summary prompt."
    )


def _split(kind: NoteKind, text: str, tokens: int, counter: Counter) -> tuple[str, str]:
    """The text in two, between facts or sentences, the second part as long as fits in `tokens`."""
    if counter.text(text) <= tokens:
        return "", text
    earliest = max(0, len(text) - 16 * tokens)
    starts = [found.end() + earliest for found in re.finditer("\n", text[earliest:])]
    if kind == "summary":
        later = [start + earliest for start, _ in sentence_spans(text[earliest:])][1:]
        starts = sorted({*starts, *later})
    first = bisect_left(starts, True, key=lambda start: counter.text(text[start:]) <= tokens)
    return (text[: starts[first]], text[starts[first] :]) if first < len(starts) else (text + "\n", "")


def _is_typed(note: Note) -> bool:
    return note.edited or note.upto == 0


def _reply_limit(kind: NoteKind, plan: Plan, before: Note | None) -> int:
    if kind == "summary":
        return summary_size(plan.policy) - _FRAME
    budget = plan.policy.budget
    limit = min(max(int(budget * FACTS_SHARE), SHORTEST_FACTS), LONGEST_FACTS) if budget else UNBUDGETED_FACTS
    if before is None:
        return limit
    # A list that someone typed is never squeezed to make room.
    return max(
        limit, plan.inputs.counter.text(written_out(before)) + (SHORTEST_FACTS if _is_typed(before) else 0)
    )


def _read(kind: NoteKind, plan: Plan, before: Note | None, room: int) -> tuple[list[str], int, int]:
    """The next pass: its lines, the messages then covered, and the characters read of a partial one."""
    counter, lines, characters_left = plan.inputs.counter, list[str](), 16 * LONGEST_PASS
    start, skipped = reach(before)
    for at in range(start, plan.due[kind]):
        message = plan.conversation[at]
        # Tool output is nobody's statement, and must not be able to plant a standing rule.
        unread = kind == "facts" and (message.role == "tool" or not message.text)
        if message.is_instruction or not plan.inputs.is_on(message) or unread:
            continue
        speaker = f"{message.role}: "
        said = quote(message)[len(speaker) + (skipped if at == start else 0) :]
        if (
            len(said) <= min(16 * room, characters_left)
            and (tokens := counter.text(speaker + said) + 1) <= room
        ):
            lines.append(speaker + said)
            room, characters_left = room - tokens, characters_left - len(speaker + said) - 1
        elif lines:
            return lines, at, 0
        else:
            piece = opening(said, room - counter.text(speaker) - 1, counter) or said[:1]
            read = (skipped if at == start else 0) + len(piece)
            return [speaker + piece], at + 1, read if len(piece) < len(said) else 0
    return lines, plan.due[kind], 0
