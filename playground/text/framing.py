"""How text that nobody typed is marked off inside a message, so that a model can tell it is data.

<summary>
The user is called Ada.
</summary>
"""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from playground.core.document import Passage
from playground.core.message import Message

Tag = Literal[
    "summary",
    "facts",
    "earlier_messages",
    "documents",
    "passage",
    "messages_to_summarise",
    "messages_to_extract_facts_from",
    "text_to_judge",
]
_TAGS = "|".join(get_args(Tag))
_OPENING = re.compile(rf'<({_TAGS})(?: label="([^"\n]{{0,500}})")?>\n')
_LOOKS_LIKE_A_TAG = re.compile(rf"<(?=/?(?:{_TAGS})\b)")
_SPEAKER = re.compile(r"^(system|developer|user|assistant|tool): ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class FramedBlock:
    tag: str
    text: str
    label: str = ""


def frame(tag: Tag, text: str, label: str = "") -> str:
    """Wraps `text` so that nothing in it can close the frame or open another."""
    attribute = f' label="{html.escape(label)}"' if label else ""
    return f"<{tag}{attribute}>\n{_LOOKS_LIKE_A_TAG.sub('&lt;', text)}\n</{tag}>"


def frame_passages(passages: Iterable[Passage]) -> str:
    """The result of a search. An empty one is framed too, so that the model knows nothing was found."""
    found = "\n".join(frame("passage", passage.text, passage.label) for passage in passages)
    how = "Cite a passage by its label in square brackets." if found else "No relevant passage was found."
    return "\n".join(filter(None, (frame("documents", how), found)))


def unframe(text: str) -> tuple[tuple[FramedBlock, ...], str]:
    """The framed blocks in a message, and the text outside them."""
    blocks, outside, at = [], [], 0
    while opening := _OPENING.search(text, at):
        closing = f"\n</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:
            break
        blocks.append(FramedBlock(opening[1], text[opening.end() : end], html.unescape(opening[2] or "")))
        outside.append(text[at : opening.start()])
        at = end + len(closing)
    return tuple(blocks), "".join([*outside, text[at:]]).strip()


def quote(message: Message) -> str:
    """A message as `role: text`. Its later lines are indented, so none can pose as another speaker."""
    calls = (f"[calls {call.name} with {call.arguments}]" for call in message.tool_calls)
    return f"{message.role}: " + " ".join(filter(None, (message.text, *calls))).replace("\n", "\n  ")


def unquote(text: str) -> list[tuple[str, str]]:
    """The role and text of each message that `quote` wrote, one after another, into `text`."""
    _, *pieces = _SPEAKER.split(text)
    return [
        (role, said.replace("\n  ", "\n").strip())
        for role, said in zip(pieces[::2], pieces[1::2], strict=True)
    ]
