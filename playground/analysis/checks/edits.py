"""The only edits that a fix may make: it moves or switches whole messages, and never changes their text.

Each leaves alone a message that is no longer there.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile

from playground.core.conversation import Conversation


def switch(conversation: Conversation, ids: Collection[str], on: bool) -> Conversation:
    return Conversation(replace(each, enabled=on) if each.id in ids else each for each in conversation)


def move_to_top(conversation: Conversation, ids: Collection[str]) -> Conversation:
    """Puts them after the system messages that open the conversation."""
    moved = [each for each in conversation if each.id in ids]
    others = [each for each in conversation if each.id not in ids]
    opening = list(takewhile(lambda each: each.is_instruction, others))
    return Conversation([*opening, *moved, *others[len(opening) :]])


def move_to_end(conversation: Conversation, ids: Collection[str]) -> Conversation:
    return Conversation(sorted(conversation, key=lambda each: each.id in ids))
