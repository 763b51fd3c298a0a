"""`full`: send everything, every time."""

from playground.memory.policy import MASKING, Preset

PRESET = Preset(
    "full",
    "Full history",
    "Forgets nothing and caches well, but every turn costs more until the window overflows.",
    options=(*MASKING, "facts"),
)
