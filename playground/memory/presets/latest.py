"""`latest`: send the system prompt and the new message, and no history."""

from playground.memory.policy import Preset

PRESET = Preset(
    "latest",
    "Latest message only",
    "The cheapest, and the model remembers nothing.",
    options=("first", "cap", "facts"),
    recent_share=0,
    why_not="only the latest message is sent",
)
