"""The one way through: from a conversation to a request, to a reply, to a stored and priced Call."""

from playground.engine.access import BUILT_IN_MODELS, Access, Destination, LentKey, Target, environment_keys
from playground.engine.calls import warm
from playground.engine.completions import COMPLETION_TOKENS, complete, local_address, server_at
from playground.engine.fingerprint import prefix_break, repeats, resent_tokens, trail_of
from playground.engine.guarding import guards_on, new_input, rule_on
from playground.engine.inputs import (
    Reasoning,
    as_sendable,
    inputs_for,
    passages_for,
    reasoning_of,
    sendable_notes,
    with_room,
)
from playground.engine.preview import Preview, preview
from playground.engine.sending import Step, TurnJob, running, start, start_again
from playground.engine.side_calls import ask, ask_judge, make_notes
from playground.engine.turn import TurnEvent, calls_of, finish_turn, run_turn

__all__ = [
    "BUILT_IN_MODELS",
    "COMPLETION_TOKENS",
    "Access",
    "Destination",
    "LentKey",
    "Preview",
    "Reasoning",
    "Step",
    "Target",
    "TurnEvent",
    "TurnJob",
    "as_sendable",
    "ask",
    "ask_judge",
    "calls_of",
    "complete",
    "environment_keys",
    "finish_turn",
    "guards_on",
    "inputs_for",
    "local_address",
    "make_notes",
    "new_input",
    "passages_for",
    "prefix_break",
    "preview",
    "reasoning_of",
    "repeats",
    "resent_tokens",
    "rule_on",
    "run_turn",
    "running",
    "sendable_notes",
    "server_at",
    "start",
    "start_again",
    "trail_of",
    "warm",
    "with_room",
]
