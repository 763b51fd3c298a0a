"""Loads LoCoMo conversations, with the messages that hold each question's evidence.

LoCoMo is by Maharana et al., 2024 (github.com/snap-research/LoCoMo), under CC BY-NC 4.0, and so is
not part of this project. Any file in the shape of its `locomo10.json` works.
"""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playground.core.conversation import Conversation
from playground.core.message import Message

DEFAULT_PATH = Path(__file__).resolve().parents[2] / "shared" / "samples" / "locomo-dev.json"
ANSWERABLE = (1, 2, 3, 4)
"""Multi-hop, temporal, open-domain and single-hop. Category 5 has no answer in the conversation."""


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    evidence: tuple[int, ...]
    """Positions in the conversation, from 0."""
    category: int


@dataclass(frozen=True, slots=True)
class Sample:
    name: str
    conversation: Conversation
    """The first to speak is the user and the other the assistant. Each text is `Speaker: text`."""
    questions: tuple[Question, ...]


def load(path: Path = DEFAULT_PATH) -> list[Sample]:
    """Leaves out questions with no evidence, or with evidence that names no turn."""
    if not path.is_file():
        sys.exit(f"There is no file at {path}. Download locomo10.json from github.com/snap-research/LoCoMo.")
    return [_sample(raw) for raw in json.loads(path.read_bytes())]


def _sample(raw: dict[str, Any]) -> Sample:
    sessions = {
        int(found[1]): turns
        for key, turns in raw["conversation"].items()
        if (found := re.fullmatch(r"session_(\d+)", key))
    }
    turns = [turn for number in sorted(sessions) for turn in sessions[number]]
    position = {turn["dia_id"]: at for at, turn in enumerate(turns)}
    messages = (
        Message.of(
            "user" if turn["speaker"] == turns[0]["speaker"] else "assistant",
            f"{turn['speaker']}: {turn['text']}",
        )
        for turn in turns
    )
    questions = (
        Question(each["question"], tuple(position[name] for name in each["evidence"]), each["category"])
        for each in raw["qa"]
        if each["category"] in ANSWERABLE and each["evidence"] and set(each["evidence"]) <= position.keys()
    )
    return Sample(raw["sample_id"], Conversation(messages), tuple(questions))
