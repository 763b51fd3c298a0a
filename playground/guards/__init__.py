"""Guards: checks in code on what goes to a model and on what comes back."""

from playground.guards.catalogue import GUARDS, Guard, check, guard_setup, validate
from playground.guards.judge import Verdict
from playground.text.personal_data import redact, redact_message

__all__ = [
    "GUARDS",
    "Guard",
    "Verdict",
    "check",
    "guard_setup",
    "redact",
    "redact_message",
    "validate",
]
