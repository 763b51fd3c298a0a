"""Guards: checks in code on what goes to a model and on what comes back."""

from playground.guards.catalogue import GUARDS, Guard, check, guard_setup, validate
from playground.guards.verdict import Verdict
from playground.text.redaction import redact, redact_message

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
