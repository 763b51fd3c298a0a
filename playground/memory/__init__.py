"""Memory policies: which part of a conversation is sent with the next call.

Start at `assembly.py`. It runs the four stages in `stages/` over a Plan, and each Preset in
`presets.py` is one way to set them.
"""

from playground.memory.assembly import assemble, next_note
from playground.memory.inputs import AssemblyInputs
from playground.memory.jobs import SUMMARY_PROMPT, NoteJob
from playground.memory.layout import runs_of
from playground.memory.notes import fact_lines, is_partial
from playground.memory.pairing import MISSING as UNPAIRED
from playground.memory.parsing import parse_policy
from playground.memory.policy import OPTIONS, Option, Policy, Preset
from playground.memory.presets import PRESETS

__all__ = [
    "OPTIONS",
    "PRESETS",
    "SUMMARY_PROMPT",
    "UNPAIRED",
    "AssemblyInputs",
    "NoteJob",
    "Option",
    "Policy",
    "Preset",
    "assemble",
    "fact_lines",
    "is_partial",
    "next_note",
    "parse_policy",
    "runs_of",
]
