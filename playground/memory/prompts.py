"""What the summariser is asked. Without a worked example, a small model just repeats its input."""

from collections.abc import Sequence

from playground.core.message import Message
from playground.core.note import NoteKind
from playground.text.framing import Tag, frame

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


def request(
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
