"""Finding the Note that still holds, and fitting it into a request."""

import hashlib
import re
from collections.abc import Iterator

from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.note import Note, NoteKind
from playground.memory.inputs import AssemblyInputs
from playground.memory.plan import Carried
from playground.text.framing import frame

CUT_MARK = "[cut to fit the budget]"
BULLET = re.compile(r"\s*(?:[-*•]|\d{1,3}[.)])(?:\s+|$)")
_PART = ";part="
_PROMPT = ";prompt="


def recipe(kind: NoteKind, inputs: AssemblyInputs, characters: int = 0) -> str:
    """How a Note is made. With `characters`, it has read only that much of its last message."""
    prompt = inputs.summary_prompt.strip() if kind == "summary" else ""
    return "".join(
        (
            ",".join(sorted(set(inputs.roles_off) - {"system", "developer"})),
            _PROMPT + hashlib.blake2b(ascii(prompt).encode(), digest_size=6).hexdigest() if prompt else "",
            f"{_PART}{characters}" if characters else "",
        )
    )


def is_partial(note: Note) -> bool:
    """Whether it stops inside a message that takes several passes to read."""
    return reach(note)[1] > 0


def reach(note: Note | None) -> tuple[int, int]:
    """How many whole messages a Note has read, and how many characters of the next."""
    if note is None:
        return 0, 0
    characters = note.recipe.partition(_PART)[2]
    if note.upto > 0 and characters.isdecimal() and len(characters) < 10:
        return note.upto - 1, int(characters)
    return note.upto, 0


def valid_notes(kind: NoteKind, conversation: Conversation, inputs: AssemblyInputs) -> Iterator[Note]:
    """Newest first, and lazily: the first is nearly always the one that is wanted."""
    wanted = recipe(kind, inputs)
    for note in reversed(inputs.notes):
        if note.kind != kind or not 0 <= note.upto <= len(conversation):
            continue
        made = note.recipe.partition(_PART)[0]
        # What someone wrote by hand outlives a change of prompt.
        alike = made == wanted or (note.edited and made.partition(_PROMPT)[0] == wanted.partition(_PROMPT)[0])
        if note.upto == 0 or (alike and not note.is_stale(conversation.upto(note.upto))):
            yield note


def fact_lines(text: str) -> list[str]:
    """The facts in a list, without their bullets, blank lines or repeats."""
    lines = (line[found.end() :] if (found := BULLET.match(line)) else line for line in text.splitlines())
    return list(dict.fromkeys(filter(None, map(str.strip, lines))))


def written_out(note: Note) -> str:
    if note.kind == "facts":
        return "\n".join(f"- {fact}" for fact in fact_lines(note.text))
    return note.text.strip()


def carry(note: Note, room: int | None, counter: Counter) -> Carried:
    """The Note framed for sending, cut to `room` tokens if it must be."""
    text = written_out(note)
    block = frame(note.kind, text) if text else ""
    if room is None or not block or counter.text(block) <= room:
        return Carried(note, block)
    allowed = room - counter.text(frame(note.kind, CUT_MARK))
    while text := opening(text, allowed, counter).rstrip():
        block = frame(note.kind, f"{text}\n{CUT_MARK}")
        if (excess := counter.text(block) - room) <= 0:
            return Carried(note, block, shortened=True)
        allowed = min(allowed, counter.text(text)) - excess
    return Carried(note, "", shortened=True)


def opening(text: str, tokens: int, counter: Counter) -> str:
    """About as much of the text's start as fits in `tokens`, ending at a break where one is near."""
    if tokens <= 0:
        return ""
    piece = text[: tokens * 16]
    while piece and (size := counter.text(piece)) > tokens:
        piece = piece[: len(piece) * tokens // size]
    if len(piece) < len(text):
        for mark in ("\n", ". ", "。", " "):
            if (at := piece.rfind(mark, len(piece) * 2 // 3)) > 0:
                return piece[: at + len(mark)]
    return piece
