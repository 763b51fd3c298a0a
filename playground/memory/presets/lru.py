"""`lru:N`: evict the turns that were least recently used."""

from playground.memory.policy import MASKING, Preset

PRESET = Preset(
    "lru",
    "Least recently used",
    "Keeps the turns that you come back to, but forgets a fact that nobody mentions again.",
    unit="tokens",
    default_size=4000,
    options=("step", "first", *MASKING, "summary", "facts"),
    recent_share=0.3,
    rank="recency",
    why_not="least recently used",
)
