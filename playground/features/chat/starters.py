"""Ways to begin: system prompts to choose from, and example conversations that play themselves."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.setup import MockSetup, Setup, ToolSetup
from playground.memory import Policy, parse_policy
from playground.store import Chat
from playground.store.chat import UNTITLED


@dataclass(frozen=True, slots=True)
class Persona:
    name: str
    prompt: str
    greeting: str = ""


@dataclass(frozen=True, slots=True)
class Example:
    title: str
    about: str
    conversation: Conversation
    setup: Setup
    says: tuple[str | Policy, ...]
    """The user's messages, and any change of policy. The mock works out the replies."""


@cache
def personas() -> tuple[Persona, ...]:
    return tuple(Persona(**entry) for entry in _starters()["persona"])


@cache
def examples() -> tuple[Example, ...]:
    return tuple(
        Example(
            entry["title"],
            entry["about"],
            Conversation([Message.of("system", entry["system"])]),
            Setup(
                **entry["setup"],
                tools=ToolSetup(tuple(entry.get("tools", ()))),
                mock=MockSetup(**entry.get("mock", {})),
            ),
            tuple(each if isinstance(each, str) else parse_policy(each["policy"]) for each in entry["says"]),
        )
        for entry in _starters()["example"]
    )


def is_untouched(chat: Chat) -> bool:
    """Whether it holds nothing of the user's but the choice of a model, which an example takes over."""
    held = chat.conversation, chat.calls, chat.can_undo, chat.can_redo, chat.documents, chat.notes
    return not any(held) and chat.title == UNTITLED and chat.setup == Setup(model=chat.setup.model)


def _starters() -> dict[str, Any]:
    return tomllib.loads(files("playground").joinpath("data/examples/starters.toml").read_text("utf-8"))
