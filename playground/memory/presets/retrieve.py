"""`retrieve:N`: the last few turns, and the older ones that bear on the new message."""

from playground.memory.policy import MASKING, Preset

PRESET = Preset(
    "retrieve",
    "Retrieval",
    "Finds old details word for word, but only those that the new message hints at, and caches poorly.",
    unit="tokens",
    default_size=4000,
    options=("step", "first", *MASKING, "summary", "facts", "embed"),
    recent_share=0.05,
    rank="relevance",
    why_not="not recent, nor among the best matches",
)
