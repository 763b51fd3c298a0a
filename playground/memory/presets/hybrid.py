"""`hybrid:N`: everything while it fits; then facts, a summary, retrieved turns and recent turns."""

from playground.memory.policy import MASKING, Preset

PRESET = Preset(
    "hybrid",
    "Hybrid",
    "Keeps rules, gist and details together, but has the most moving parts and pays for extra calls.",
    unit="tokens",
    default_size=4000,
    options=("step", "first", *MASKING, "facts", "embed"),
    recent_share=0.05,
    summarises=True,
    keeps_facts=True,
    rank="relevance",
)
