"""`agent`: keep every message, and clear old tool output when that pays. `clearing.py` decides when."""

from playground.memory.policy import Preset

PRESET = Preset(
    "agent",
    "Agent",
    "Clears old tool output once that repays breaking the cache, but the agent may have to fetch it again.",
    unit="tokens",
    options=("first", "spare", "cap", "facts"),
    clears=True,
    why_not="does not fit in {size:,} tokens",
)
