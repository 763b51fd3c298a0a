"""`window:N`: send the last N messages, opening on a user turn."""

from playground.memory.policy import MASKING, Preset

PRESET = Preset(
    "window",
    "Sliding window",
    "Simple, but forgets whatever slides out, and a few long messages can still overflow.",
    unit="messages",
    default_size=20,
    options=("step", "first", *MASKING, "summary", "facts"),
    why_not="outside the last {size:,} messages",
)
