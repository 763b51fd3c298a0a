"""The experiments that come with the app. Each is an ordinary experiment file."""

from functools import cache
from importlib.resources import files

from playground.features.experiments.experiment import Experiment
from playground.features.experiments.file import read_experiment

READY_MADE = ("lost-in-the-middle", "break-the-prompt")
STARTER = "starter"
"""A small one to edit, for someone with no conversation to start from."""


@cache
def ready_made(name: str) -> Experiment:
    return read_experiment(files("playground").joinpath(f"data/experiments/{name}.yaml").read_bytes())[0]
