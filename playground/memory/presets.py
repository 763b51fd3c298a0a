"""The policies. Each Preset is one way to set the four stages."""

from playground.memory.policy import MASKING, Preset

_PRESETS = (
    # Send everything, every time.
    Preset(
        "full",
        "Full history",
        "Forgets nothing and caches well, but every turn costs more until the window overflows.",
        options=(*MASKING, "facts"),
    ),
    # Send the system prompt and the new message, and no history.
    Preset(
        "latest",
        "Latest message only",
        "The cheapest, and the model remembers nothing.",
        options=("first", "cap", "facts"),
        recent_share=0,
        why_not="only the latest message is sent",
    ),
    # Send the last N messages, opening on a user turn.
    Preset(
        "window",
        "Sliding window",
        "Simple, but forgets whatever slides out, and a few long messages can still overflow.",
        unit="messages",
        default_size=20,
        options=("step", "first", *MASKING, "summary", "facts"),
        why_not="outside the last {size:,} messages",
    ),
    # Send the most recent turns that fit in N tokens.
    Preset(
        "tokens",
        "Token budget",
        "Caps the size of every call, but forgets the oldest turns, and each trim breaks the cache.",
        unit="tokens",
        default_size=4000,
        options=("step", "first", *MASKING, "summary", "facts"),
        why_not="does not fit in {size:,} tokens",
    ),
    # Evict the turns that were least recently used.
    Preset(
        "lru",
        "Least recently used",
        "Keeps the turns that you come back to, but forgets a fact that nobody mentions again.",
        unit="tokens",
        default_size=4000,
        options=("step", "first", *MASKING, "summary", "facts"),
        recent_share=0.3,
        rank="recency",
        why_not="least recently used",
    ),
    # Older turns become a rolling summary, and recent turns stay whole.
    Preset(
        "summary",
        "Rolling summary",
        "Keeps the gist of everything, but loses detail and pays for extra calls.",
        unit="tokens",
        default_size=4000,
        options=("step", "first", *MASKING, "facts"),
        summarises=True,
    ),
    # The last few turns, and the older ones that bear on the new message.
    Preset(
        "retrieve",
        "Retrieval",
        "Finds old details word for word, but only those that the new message hints at, and caches poorly.",
        unit="tokens",
        default_size=4000,
        options=("step", "first", *MASKING, "summary", "facts", "embed"),
        recent_share=0.05,
        rank="relevance",
        why_not="not recent, nor among the best matches",
    ),
    # Everything while it fits; then facts, a summary, retrieved turns and recent turns.
    Preset(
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
    ),
    # Keep every message, and clear old tool output when `clearing.py` finds that it pays.
    Preset(
        "agent",
        "Agent",
        "Clears old tool output once that repays breaking the cache, but it may have to be fetched again.",
        unit="tokens",
        options=("first", "spare", "cap", "facts"),
        clears=True,
        why_not="does not fit in {size:,} tokens",
    ),
)
PRESETS = {preset.name: preset for preset in _PRESETS}
