"""The factors: what a variant may change, and the values that each starts from."""

import re
from typing import Any

from playground.core.errors import InputError
from playground.core.message import Role

PARAMETER_FACTORS = {
    "temperature": "Temperature",
    "effort": "Reasoning effort",
    "thinking_budget": "Thinking budget",
    "reply_limit": "Reply limit",
    "top_p": "Top p",
    "seed": "Seed",
    "stop": "Stop sequences",
    "output_schema": "Output schema",
    "tool_choice": "Tool choice",
    "cache_lifetime": "Cache lifetime",
    "extra": "Other keys",
}
FACTORS = {
    "system": "System prompt",
    "instruction": "Instruction's wording",
    "role": "Instruction's role",
    "position": "Instruction's position",
    "policy": "Memory policy",
    "model": "Model",
    **PARAMETER_FACTORS,
}
"""What a variant may change."""
INSTRUCTION_ROLES: tuple[Role, ...] = ("system", "developer", "user", "assistant")
DEPTHS = {"start": 0, "middle": 50, "end": 100}
AFTER_INPUT = "after-input"
CONTRASTS: dict[str, tuple[Any, ...]] = {
    "role": ("system", "user"),
    "position": ("start", "end", "middle", AFTER_INPUT),
    "policy": ("full", "latest"),
    "temperature": (0.0, 1.0),
    "effort": ("low", "high"),
    "thinking_budget": (1024, 8192),
    "reply_limit": (256, 1024),
    "top_p": (1.0, 0.5),
    "seed": (1, 2),
    "tool_choice": ("none",),
    "cache_lifetime": ("5m", "1h"),
}


def depth_of(position: str) -> int | None:
    """How far through the history, in percent; None for after the input."""
    if position == AFTER_INPUT:
        return None
    if position in DEPTHS:
        return DEPTHS[position]
    if re.fullmatch(r"(100|[0-9]{1,2})%", position):
        return int(position[:-1])
    raise InputError(
        f"{position[:40]!r} is not a position. "
        f"Write start, middle, end, {AFTER_INPUT}, or a depth such as 25%."
    )
