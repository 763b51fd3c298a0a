"""Transcripts as text that other tools read, and that `read_transcripts` reads back.

Messages that are switched off are left out, since none of these formats could mark them. Any other part
that a format cannot hold leaves a placeholder, apart from a provider's reasoning.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from playground import wire
from playground.core.message import Attachment, Message, ProviderBlock
from playground.transcripts.formats import markdown
from playground.transcripts.transcript import Transcript


def write_json(transcripts: Iterable[Transcript]) -> str:
    """`{"messages": […]}` in OpenAI Chat shape, with any `tools`. Several make a list of those."""
    records = [_record(transcript) for transcript in transcripts]
    return json.dumps(records[0] if len(records) == 1 else records, ensure_ascii=False, indent=2) + "\n"


def write_jsonl(transcripts: Iterable[Transcript]) -> str:
    """One conversation to a line, as OpenAI's fine-tuning takes them."""
    lines = "".join(json.dumps(_record(transcript), ensure_ascii=False) + "\n" for transcript in transcripts)
    # JSON leaves these as they are, and many readers of lines would break at them.
    return lines.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")


def write_markdown(transcripts: Iterable[Transcript]) -> str:
    return "\n".join(
        markdown.write(transcript.title, map(Message.without_media, _enabled(transcript)))
        for transcript in transcripts
    )


def _record(transcript: Transcript) -> dict[str, Any]:
    record = {"messages": wire.write_messages(_enabled(transcript))}
    if transcript.tools:
        record["tools"] = wire.write_tools(transcript.tools)
    return record


def _enabled(transcript: Transcript) -> list[Message]:
    return [_without_blocks(message) for message in transcript.conversation if message.enabled]


def _without_blocks(message: Message) -> Message:
    parts = (Attachment(part.name) if isinstance(part, ProviderBlock) else part for part in message.parts)
    return replace(message, parts=tuple(parts))
