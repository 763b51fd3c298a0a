"""Writes an experiment as the file that `read_experiment` reads."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from playground.core.errors import InputError
from playground.core.setup import Setup
from playground.features.experiments.expectations import KINDS, Expectation
from playground.features.experiments.experiment import Experiment, Input
from playground.features.experiments.file import AT_THE_TOP, VERSION, ExperimentFile
from playground.features.experiments.images import data_url
from playground.features.experiments.inputs import MAX_FILE_BYTES
from playground.text.yaml_reader import write_yaml
from playground.wire import write_messages


def write_experiment(experiment: Experiment) -> str:
    """YAML that leaves out whatever is at its default, except the model."""
    setup, usual = experiment.setup, Setup()
    rest = TypeAdapter(Setup).dump_python(setup, mode="json", exclude_defaults=True, exclude=set(AT_THE_TOP))
    messages = write_messages(experiment.messages)
    fields: dict[str, Any] = {
        **{
            name: getattr(setup if name in AT_THE_TOP else experiment, name, None)
            for name in ExperimentFile.model_fields
        },
        "messages": [
            written | ({"pinned": True} if message.pinned else {})
            for written, message in zip(messages, experiment.messages, strict=True)
        ],
        "variants": [
            {k: list(v) if k == "stop" else v for k, v in asdict(each).items() if v is not None}
            for each in experiment.variants
        ],
        "inputs": list(map(_written_input, experiment.inputs)),
        "expect": _written(experiment.expect),
        "always": _written(experiment.always),
        "facts": list(experiment.facts),
        "documents": [asdict(document) for document in experiment.documents],
        "setup": rest or usual,
    } | {"version": VERSION}
    defaults = {name: field.default for name, field in ExperimentFile.model_fields.items() if name != "model"}
    text = write_yaml({name: value for name, value in fields.items() if value != defaults.get(name, ...)})
    if len(text.encode()) > MAX_FILE_BYTES:
        raise InputError(
            f"The file would be over {MAX_FILE_BYTES / 1e6:g} MB, and could not be opened again. "
            "Remove some images or documents first."
        )
    return text


def _written_input(case: Input) -> object:
    fields: dict[str, object] = {"vars": dict(case.vars)}
    if case.earlier:
        fields["turns"] = list(map(_written_input, case.turns))
    else:
        images = list(map(data_url, case.images))
        fields = {"input": case.text, **fields, "images": images, "expect": _written(case.expect)}
        fields["pinned"] = case.pinned
    fields = {name: value for name, value in fields.items() if value}
    return fields if fields.keys() - {"input"} else case.text


def _written(expectations: Sequence[Expectation]) -> dict[str, Any]:
    written = {}
    for kind in dict.fromkeys(each.kind for each in expectations):
        texts = [each.value for each in expectations if each.kind == kind]
        is_length = kind.startswith(("max_", "min_"))
        values = [int(text) if is_length and text.isdecimal() else text for text in texts]
        written[kind] = True if not KINDS[kind].example else values[0] if len(values) == 1 else values
    return written
