"""The policies. To add one, write a file like these and list it here."""

from playground.memory.presets import agent, full, hybrid, latest, lru, retrieve, summary, tokens, window

PRESETS = {
    preset.name: preset
    for preset in (
        full.PRESET,
        latest.PRESET,
        window.PRESET,
        tokens.PRESET,
        lru.PRESET,
        summary.PRESET,
        retrieve.PRESET,
        hybrid.PRESET,
        agent.PRESET,
    )
}
