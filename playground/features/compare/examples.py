"""The bundled transcripts. All are invented, as is everyone in them."""

from dataclasses import replace
from functools import cache
from importlib.resources import files

from playground.features.compare.probes import Probe, read_probes
from playground.transcripts import Transcript, read_transcripts

EXAMPLES = {
    "agent": "An agent fixes a bug",
    "planning": "Long planning, with corrected facts",
    "support": "Customer support",
    "coding": "Coding with tools",
}


@cache
def example(name: str) -> tuple[Transcript, tuple[Probe, ...]]:
    folder = files("playground").joinpath("data/examples")
    transcript = read_transcripts(folder.joinpath(f"{name}.json").read_bytes()).pick()
    probes = read_probes(
        folder.joinpath(f"{name}-probes.json").read_bytes(), {1: len(transcript.conversation)}
    )
    return replace(transcript, title=EXAMPLES[name]), probes[1]
