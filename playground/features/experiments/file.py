"""The experiment file: YAML or JSON, to write by hand or save from the page. It holds no key or address."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.message import Message, well_formed
from playground.core.model import Model
from playground.core.ranges import MOST_TOKENS, range_faults
from playground.core.request import DEFAULT_REPLY_LIMIT
from playground.core.setup import Setup
from playground.core.validation import faults_in
from playground.features.experiments.checking import at_field, check, check_fields
from playground.features.experiments.expectations import Expectation, names_in
from playground.features.experiments.experiment import Experiment, Input, Variant
from playground.features.experiments.images import Beside, ImageReader
from playground.features.experiments.inputs import (
    expectations_from,
    merged,
    read_inputs,
    text_of,
)
from playground.guards import validate
from playground.memory import parse_policy
from playground.text.yaml_reader import read_yaml
from playground.tools import BUILTIN
from playground.transcripts import json_value
from playground.wire import read_messages, with_values

VERSION = 1
AT_THE_TOP = ("model", "policy", "temperature", "reply_limit")
"""The parts of a Setup that are written beside the variants. The rest goes under `setup`."""
_OBJECTS = ("output_schema", "extra")
_Tokens = Annotated[int, Field(ge=1, le=MOST_TOKENS)]


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Turn(_Fields):
    input: str = ""
    images: list[str] | str = []
    expect: dict[str, Any] = {}
    pinned: bool = False


class _Input(_Turn):
    turns: list[_Turn] = []
    vars: dict[str, Any] = {}


class ExperimentFile(_Fields):
    version: int
    name: str = "Experiment"
    about: str = ""
    model: str = Setup().model
    policy: str = Setup().policy
    temperature: float | None = None
    reply_limit: _Tokens = DEFAULT_REPLY_LIMIT
    system: str = ""
    messages: list[dict[str, Any]] = []
    filler: int = 0
    instruction: str = ""
    role: str = "system"
    position: str = "start"
    variants: list[Variant]
    input: str = ""
    inputs: list[_Input]
    expect: dict[str, Any] = {}
    always: dict[str, Any] = {}
    judge: str = ""
    repeats: int = 1
    facts: list[str] = []
    documents: list[Document] = []
    setup: Setup = Setup()


def read_experiment(
    data: bytes, beside: Beside | None = None, *, unfinished: bool = False
) -> tuple[Experiment, str]:
    """The experiment, and any remark on its inputs. `beside` reads a CSV or an image that it names.

    `unfinished` accepts one that cannot be run yet, such as one with no inputs, for editing.
    """
    text = text_of(data)
    raw = json_value(text) if text.lstrip().startswith("{") else read_yaml(text)
    _check_version(raw)
    listed = raw.get("inputs")
    if isinstance(listed, str | list):
        cases = [] if isinstance(listed, str) else listed
        raw["inputs"] = list(map(_as_fields, cases))
    if isinstance(raw.get("variants"), list):
        raw["variants"] = list(map(_as_stored, raw["variants"]))
    shared = _as_stored(raw.get("setup"))
    extra = shared.pop("extra", None) if isinstance(shared, dict) else None
    raw["setup"] = shared
    file = _validated({name: value for name, value in raw.items() if value is not None})
    images = ImageReader(beside)
    inputs = [_input(each, images, f"inputs[{number}]") for number, each in enumerate(file.inputs, 1)]
    with at_field("inputs"):
        distinct = merged(inputs)
    with at_field("judge"):
        judge = file.judge and str(Model.parse(file.judge))
    experiment = Experiment(
        **{
            name: getattr(file, name)
            for name in ("name", "about", "system", "filler", "instruction", "repeats", "input")
        },
        role=file.role.strip().lower(),
        position=file.position.strip().lower(),
        messages=_messages(file.messages),
        setup=_with_extra(_setup(file), extra),
        facts=tuple(file.facts),
        documents=tuple(file.documents),
        variants=tuple(_variant(each, f"variants[{number}]") for number, each in enumerate(file.variants, 1)),
        inputs=distinct,
        expect=_expectations(file.expect, "expect"),
        always=_expectations(file.always, "always"),
        judge=judge,
    )
    remark = ""
    if isinstance(listed, str):
        with at_field("inputs"):
            experiment, remark = _with_csv(experiment, listed, beside, images)
    elif not any(each.text for each in experiment.inputs) and experiment.inputs:
        experiment = _ending_as_input(experiment)
    return check_fields(experiment) if unfinished else check(experiment), remark


def _as_fields(case: Any) -> Any:
    """An input or a turn may be written as its text alone, and a script as the list of its turns."""
    fields = case if isinstance(case, dict) else {"turns" if isinstance(case, list) else "input": case}
    if not isinstance(turns := fields.get("turns"), list):
        return fields
    return fields | {"turns": [each if isinstance(each, dict) else {"input": each} for each in turns]}


def _turn(written: _Turn, images: ImageReader, place: str) -> Input:
    with at_field(f"{place}.images"):
        attached = tuple(map(images, [written.images] if isinstance(written.images, str) else written.images))
    expect = _expectations(written.expect, f"{place}.expect")
    return Input(written.input, expect, images=attached, pinned=written.pinned)


def _input(written: _Input, images: ImageReader, place: str) -> Input:
    values = []
    for name, value in written.vars.items():
        if isinstance(value, dict | list):
            raise InputError(f"{place}.vars.{name[:40]}: a value is text. Put quotes around it.")
        if value is not None:
            values.append((name, value if isinstance(value, str) else json.dumps(value)))
    own = _turn(written, images, place)
    if not written.turns:
        return replace(own, vars=tuple(values))
    if own.text:
        raise InputError(f"{place}: it has both `input` and `turns`. Make its input one of the turns.")
    turns = [_turn(each, images, f"{place}.turns[{at}]") for at, each in enumerate(written.turns, 1)]
    turns[0] = replace(turns[0], images=own.images + turns[0].images)
    turns[-1] = replace(turns[-1], expect=turns[-1].expect + own.expect)
    return Input.of(turns, tuple(values))


def _with_csv(
    experiment: Experiment, name: str, beside: Beside | None, images: ImageReader
) -> tuple[Experiment, str]:
    if not beside:
        raise InputError("it names a CSV, which only the command can open. List the inputs in the file.")
    data, shared = beside(name), _ending_as_input(experiment)
    inputs, remark = read_inputs(data, shared, images)
    experiment = replace(experiment if any(each.text for each in inputs) else shared, inputs=inputs)
    if not experiment.variables():
        experiment = replace(experiment, inputs=merged(replace(each, vars=()) for each in inputs))
    return experiment, remark


def _ending_as_input(experiment: Experiment) -> Experiment:
    """For inputs with no text of their own, a last user message that has variables is the `input`."""
    *earlier, last = experiment.messages or [Message.of("system", "")]
    if experiment.input or last.role != "user" or last.media or not names_in([last.text]):
        return experiment
    return replace(experiment, messages=tuple(earlier), input=last.text)


def _as_stored(fields: Any) -> Any:
    """A schema or other keys may be written as fields, and one stop sequence without its list."""
    if not isinstance(fields, dict):
        return fields
    objects = [name for name in _OBJECTS if isinstance(fields.get(name), dict)]
    stop = {"stop": [fields["stop"]]} if isinstance(fields.get("stop"), str) else {}
    return fields | {name: json.dumps(fields[name], ensure_ascii=False) for name in objects} | stop


def _check_version(raw: Any) -> None:
    if not isinstance(raw, dict) or "version" not in raw:
        raise InputError(
            f"This is not an experiment file: one has `version: {VERSION}`, `variants` and `inputs`."
        )
    if str(raw["version"]) != str(VERSION):
        raise InputError(
            f"version: this release reads version {VERSION}, and the file says {str(raw['version'])[:20]}. "
            "Upgrade Context Playground."
        )


def _validated(raw: dict[str, Any]) -> ExperimentFile:
    try:
        # Through JSON text, which mends half a surrogate pair wherever it stands.
        return ExperimentFile.model_validate(json.loads(well_formed(json.dumps(raw, ensure_ascii=False))))
    except RecursionError:
        raise InputError("This file is nested too deeply to be an experiment.") from None
    except ValidationError as error:
        known = {
            "": [*ExperimentFile.model_fields],
            "variants": Variant.__slots__,
            "inputs": [*_Input.model_fields],
            "turns": [*_Turn.model_fields],
        }
        raise InputError(": ".join(faults_in(error, known=known)[0])) from None


def _expectations(written: dict[str, Any], place: str) -> tuple[Expectation, ...]:
    found: list[Expectation] = []
    for kind, values in written.items():
        with at_field(f"{place}.{kind[:40]}"):
            for value in values if isinstance(values, list) else [values]:
                if value is None or isinstance(value, list) or (isinstance(value, dict) and kind != "schema"):
                    raise InputError("it needs a value. Put quotes around text that holds #, : or brackets.")
                found += expectations_from(kind, value if isinstance(value, str) else json.dumps(value))
    return tuple(found)


def _messages(written: list[dict[str, Any]]) -> tuple[Message, ...]:
    with at_field("messages"):
        messages = read_messages([{k: v for k, v in each.items() if k != "pinned"} for each in written])
    return tuple(
        replace(message, pinned=str(each.get("pinned")).lower() in ("true", "yes"))
        for message, each in zip(messages, written, strict=True)
    )


def _variant(variant: Variant, place: str) -> Variant:
    """Spelled one way, so that `Window:4` and `window:4` are no difference."""
    spellings: dict[str, Callable[[str], object]] = {"model": Model.parse, "policy": parse_policy}
    changes: dict[str, Any] = {}
    for factor in ("role", "position", "model", "policy", "effort", "cache_lifetime"):
        if (value := getattr(variant, factor)) is not None:
            with at_field(f"{place}.{factor}"):
                changes[factor] = str(spellings.get(factor, str.lower)(value.strip()))
    return replace(variant, **changes)


def _setup(file: ExperimentFile) -> Setup:
    setup = file.setup
    for name in AT_THE_TOP:
        if getattr(setup, name) != getattr(Setup(), name):
            raise InputError(f"setup.{name}: write it at the top of the file, outside `setup`.")
    for place, fault in range_faults(setup, "setup"):
        raise InputError(f"{place}: it {fault}.")
    if unknown := set(setup.tools.builtin) - set(BUILTIN):
        raise InputError(f"setup.tools.builtin: {min(unknown)[:40]!r} is not one of {', '.join(BUILTIN)}.")
    for number, custom in enumerate(setup.tools.custom, 1):
        with at_field(f"setup.tools.custom[{number}].tool.parameters"):
            if not isinstance(json_value(custom.tool.parameters), dict):
                raise InputError("it should be a JSON object, as text.")
    for number, guard in enumerate(setup.guards, 1):
        with at_field(f"setup.guards[{number}]"):
            validate(guard)
    with at_field("setup.summary_model"):
        Model.parse(setup.summary_model or setup.model)
    with at_field("model"):
        model = str(Model.parse(file.model))
    with at_field("policy"):
        policy = str(parse_policy(file.policy))
    return replace(
        setup, model=model, policy=policy, temperature=file.temperature, reply_limit=file.reply_limit
    )


def _with_extra(setup: Setup, written: object) -> Setup:
    """A saved file names the protocol of its other keys. One written by hand gives just the keys."""
    with at_field("setup.extra"):
        keys = json_value(written) if isinstance(written, str) and written.strip() else written
        if not (isinstance(keys, dict) and "protocol" in keys):
            return with_values(setup, {"extra": keys}, Model.parse(setup.model))
        try:
            setup = replace(setup, extra=TypeAdapter(Extra).validate_python(keys))
        except ValidationError:
            raise InputError('write just the keys, such as {"top_k": 40}.') from None
        setup.check()
        return setup
