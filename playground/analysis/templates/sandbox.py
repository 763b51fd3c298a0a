"""Runs a template within limits on time, memory and output.

Jinja's sandbox keeps a template away from Python, but not from looping for ever or filling the
memory. So a template that is not ours runs in a child process, which can be killed.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playground.core.errors import InputError
from playground.core.message import well_formed

CPU_SECONDS = 1.0
MEMORY_BYTES = 64 * 2**20  # Filling much more would use up the processor time first.
OUTPUT_CHARACTERS = 1_000_000
"""Each limit is for an empty conversation, and grows with the size of a real one."""

_WHY = {
    "time": "it ran past its time limit",
    "memory": "it ran past its memory limit",
    "output": "it wrote far more text than the conversation holds",
    "size": "it asked for a range or a number that is too large",
    "recursion": "it calls itself, or nests, without end",
    "internals": "it reached for Python internals ({})",
    "syntax": "it is not valid Jinja ({})",
}


@dataclass(frozen=True, slots=True)
class Output:
    text: str = ""
    refusal: str = ""
    """Why the template would not take these messages."""
    crashed: bool = False
    """It tripped over them, rather than refusing on purpose."""


def run_ours(source: str, inputs: Sequence[dict[str, Any]]) -> list[Output]:
    from playground.analysis.templates.jinja import attempt

    return [_output(*attempt(source, variables, sys.maxsize)) for variables in inputs]


def run_confined(source: str, inputs: Sequence[dict[str, Any]]) -> list[Output]:
    """One Output for each set of variables. Raises InputError for a template that breaks a limit."""
    size = len(json.dumps(inputs))
    seconds = CPU_SECONDS + size / 200_000
    job = {
        "source": source,
        "inputs": inputs,
        "seconds": seconds,
        "memory": MEMORY_BYTES + 20 * size,
        "longest": OUTPUT_CHARACTERS + 4 * size,
    }
    try:
        child = subprocess.run(
            # -P keeps this folder's modules from hiding the standard library's.
            [sys.executable, "-P", str(Path(__file__).with_name("jinja.py"))],
            input=json.dumps(job).encode(),
            capture_output=True,
            timeout=4 + 3 * seconds,
        )
    except subprocess.TimeoutExpired:
        raise _stopped("time") from None
    if child.returncode:
        raise _stopped("time" if child.returncode < 0 else "memory")
    return [_output(kind, detail) for kind, detail in json.loads(child.stdout)]


def _output(kind: str, detail: str) -> Output:
    detail = well_formed(detail)
    if kind == "text":
        return Output(detail)
    if kind == "refusal":
        return Output(refusal=detail or "It gave no reason.")
    if kind == "failure":
        return Output(refusal=f"It failed on them ({detail}).", crashed=True)
    raise _stopped(kind, detail)


def _stopped(kind: str, detail: str = "") -> InputError:
    return InputError(f"The template was refused: {_WHY[kind].format(detail)}. Fix it, or choose another.")
