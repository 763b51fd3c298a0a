"""`tokens:N`: send the most recent turns that fit in N tokens."""

from playground.memory.policy import MASKING, Preset

PRESET = Preset(
    "tokens",
    "Token budget",
    "Caps the size of every call, but forgets the oldest turns, and each trim breaks the cache.",
    unit="tokens",
    default_size=4000,
    options=("step", "first", *MASKING, "summary", "facts"),
    why_not="does not fit in {size:,} tokens",
)
