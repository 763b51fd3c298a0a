"""`summary:N`: older turns become a rolling summary, and recent turns stay whole."""

from playground.memory.policy import MASKING, Preset

PRESET = Preset(
    "summary",
    "Rolling summary",
    "Keeps the gist of everything, but loses detail and pays for extra calls.",
    unit="tokens",
    default_size=4000,
    options=("step", "first", *MASKING, "facts"),
    summarises=True,
)
