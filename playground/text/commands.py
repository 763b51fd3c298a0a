"""An agent without tool calls ends each reply with a command, and gets the output as a user message."""

import re

COMMANDS_IN_A_ROW = 3
"""Fewer than this may be a chat about code."""
_CLOSING_FENCE = re.compile(r"\n```\s*$")


def ends_with_command(reply: str) -> bool:
    return bool(_CLOSING_FENCE.search(reply[-50:]))
