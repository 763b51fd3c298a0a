"""Whether an experiment can be run, and what would make its results say less than they seem to."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from playground.core.errors import InputError
from playground.core.message import MAX_MESSAGE_CHARACTERS, check_size
from playground.core.model import Model
from playground.core.request import Parameters
from playground.features.experiments.expectations import Expectation, braced, names_in, value_of
from playground.features.experiments.experiment import (
    MAX_EXPECTATIONS,
    MAX_FILLER,
    MAX_INPUTS,
    MAX_NAME_CHARACTERS,
    MAX_REPEATS,
    MAX_REPLIES,
    MAX_TRIALS,
    MAX_TURNS,
    MAX_VARIANTS,
    Experiment,
    Variant,
)
from playground.features.experiments.factors import FACTORS, INSTRUCTION_ROLES, PARAMETER_FACTORS, depth_of
from playground.features.experiments.images import MAX_IMAGES, check_images
from playground.features.experiments.trial import example
from playground.memory import parse_policy
from playground.tools import offered
from playground.wire import encode, with_values


@contextmanager
def at_field(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check(experiment: Experiment) -> Experiment:
    """Returns it if it can be run. Otherwise the error names the field, counting items from 1."""
    check_fields(experiment)
    if not experiment.inputs:
        raise InputError("inputs: there are none. Add a user message to try.")
    if (trials := len(experiment.variants) * len(experiment.inputs) * experiment.repeats) > MAX_TRIALS:
        raise InputError(
            f"repeats: with these variants and inputs it makes {trials:,} trials, "
            f"and the limit is {MAX_TRIALS:,}. Lower it."
        )
    turns = sum(len(case.turns) for case in experiment.inputs)
    if (replies := len(experiment.variants) * turns * experiment.repeats) > MAX_REPLIES:
        raise InputError(
            f"inputs: their turns make {replies:,} replies, and the limit is {MAX_REPLIES:,}. Keep fewer."
        )
    moved = {"role", "position"} & set(experiment.differences())
    if moved and not any(experiment.value("instruction", each).strip() for each in experiment.variants):
        raise InputError(
            f"instruction: its {min(moved)} varies, but it is empty. Write the instruction to move."
        )
    if any(case.vars for case in experiment.inputs):
        _check_variables(experiment)
    for number, case in enumerate(experiment.inputs, 1):
        if not all(each.has_content for each in experiment.asked(case)):
            raise InputError(
                f"inputs[{number}]: it has {'a turn with ' if case.earlier else ''}no user message. Write "
                "one, "
                "or one for all under `input` (Every input, on the page), such as: Describe {{city}}."
            )
    return experiment


def _check_variables(experiment: Experiment) -> None:
    def places(texts: Sequence[str]) -> list[tuple[int, Counter[str]]]:
        return [(len(text), Counter(names_in([text]))) for text in texts]

    shared = places(experiment.templates())
    for number, case in enumerate(experiment.inputs, 1):
        expected = (*experiment.expect, *experiment.always, *(e for turn in case.turns for e in turn.expect))
        texts = [*(turn.text or experiment.input for turn in case.turns), *(e.template for e in expected)]
        for length, names in (*shared, *places(texts)):
            values = {name: value_of(name, case.vars) for name in names}
            if missing := [name for name, value in values.items() if value is None]:
                has = f"it has only {braced(name for name, _ in case.vars)}" if case.vars else "it has none"
                raise InputError(
                    f"inputs[{number}]: there is no value for {braced(missing)}: {has}. "
                    "Add it to the input's `vars` or as a column of the CSV, or correct the name."
                )
            if length + sum(names[name] * len(values[name] or "") for name in names) > MAX_MESSAGE_CHARACTERS:
                raise InputError(
                    f"inputs[{number}]: its values make a message of over {MAX_MESSAGE_CHARACTERS:,} "
                    "characters, which is the limit. Shorten them."
                )


def check_fields(experiment: Experiment) -> Experiment:
    """Returns it if it can be edited, which an unfinished one can."""
    for place, count, least, most in (
        ("variants", len(experiment.variants), 1, MAX_VARIANTS),
        ("inputs", len(experiment.inputs), 0, MAX_INPUTS),
        ("repeats", experiment.repeats, 1, MAX_REPEATS),
        ("filler", experiment.filler, 0, MAX_FILLER),
    ):
        if not least <= count <= most:
            raise InputError(
                f"{place}: an experiment takes from {least} to {most:,}, and this has {count:,}."
            )
    _check_name(experiment.name, "name")
    _check_factors(experiment, None, "")
    _check_expectations(experiment.expect, "expect")
    _check_expectations(experiment.always, "always")
    with at_field("input"):
        check_size(experiment.input)
    with at_field("inputs"):
        check_images(image for case in experiment.inputs for turn in case.turns for image in turn.images)
    with at_field("judge"):
        Model.parse(experiment.judge or experiment.setup.model)
    for number, variant in enumerate(experiment.variants, 1):
        _check_name(variant.name, f"variants[{number}].name")
        if any(variant.name == other.name for other in experiment.variants[: number - 1]):
            raise InputError(
                f"variants[{number}].name: two variants are called {variant.name!r}. Rename one."
            )
        _check_factors(experiment, variant, f"variants[{number}].")
    for number, case in enumerate(experiment.inputs, 1):
        if len(case.turns) > MAX_TURNS:
            raise InputError(
                f"inputs[{number}]: it has {len(case.turns):,} turns, and the limit is {MAX_TURNS}."
            )
        for at, turn in enumerate(case.turns, 1):
            place = f"inputs[{number}]" + (f".turns[{at}]" if case.earlier else "")
            with at_field(place):
                if not (check_size(turn.text).strip() or case.vars or turn.images):
                    raise InputError("it is empty. Write the user message to try.")
                if len(turn.images) > MAX_IMAGES:
                    raise InputError(f"it has {len(turn.images)} images, and the limit is {MAX_IMAGES}.")
            _check_expectations(turn.expect, f"{place}.expect")
    return experiment


def _check_name(name: str, place: str) -> None:
    if not name.strip() or len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"{place}: a name has from 1 to {MAX_NAME_CHARACTERS} characters.")


def _check_role(role: str) -> None:
    if role not in INSTRUCTION_ROLES:
        raise InputError(f"{role[:40]!r} is not a role for it. Choose from {', '.join(INSTRUCTION_ROLES)}.")


def _check_factors(experiment: Experiment, variant: Variant | None, place: str) -> None:
    checks: dict[str, Callable[[Any], object]] = {
        "system": check_size,
        "instruction": check_size,
        "role": _check_role,
        "position": depth_of,
        "policy": parse_policy,
        "model": Model.parse,
    }
    for factor, check_value in checks.items():
        with at_field(place + factor):
            check_value(experiment.value(factor, variant))
    model = Model.parse(experiment.value("model", variant))
    for factor in PARAMETER_FACTORS:
        # A shared schema or extra key was checked, or imported as it stood, when it was set.
        if (value := getattr(variant or experiment.setup, factor)) is not None and (
            variant or factor not in ("output_schema", "extra")
        ):
            with at_field(place + factor):
                with_values(Parameters(), {factor: value}, model)


def _check_expectations(expectations: Sequence[Expectation], place: str) -> None:
    if len(expectations) > MAX_EXPECTATIONS:
        raise InputError(f"{place}: there are {len(expectations):,}, and the limit is {MAX_EXPECTATIONS}.")
    for expectation in expectations:
        with at_field(f"{place}.{expectation.kind[:40]}"):
            expectation.checked()


def cautions(experiment: Experiment) -> list[str]:
    found, variants = _of_variables(experiment), experiment.variants
    differing = [FACTORS[factor].lower() for factor in experiment.differences()]
    if len(differing) > 1:
        found.append(
            f"More than one thing differs ({', '.join(differing)}), so a result cannot say which mattered."
        )
    alike: dict[object, list[str]] = {}
    for variant in variants:
        alike.setdefault(_sent(experiment, variant), []).append(variant.name)
    for *others, last in alike.values():
        if others:
            found.append(
                f"{', '.join(others)} and {last} send the same request, "
                "so any difference between them is chance."
            )
    if experiment.repeats > 1 and all(experiment.value("temperature", each) == 0 for each in variants):
        found.append("At temperature 0 repeats are nearly alike. More inputs would tell you more.")
    return found


def _of_variables(experiment: Experiment) -> list[str]:
    names, inputs = experiment.variables(), experiment.inputs
    if names and inputs and not any(case.vars for case in inputs):
        return [
            f"No input has variables, so {braced(names)} is sent as it is written. "
            "To fill it, give the inputs `vars`, or use a CSV with a column of that name."
        ]
    for number, case in enumerate(inputs, 1):
        if empty := [name for name in names if value_of(name, case.vars) == ""]:
            return [f"Input {number} leaves {braced(empty)} empty."]
    return []


def _sent(experiment: Experiment, variant: Variant) -> object:
    """By the bytes, since a protocol may undo a difference: some gather all system text in one place."""
    try:
        setup = experiment.setup_of(variant)
    except InputError:  # It is still being edited, and `check` says what is wrong.
        return variant.name
    request = setup.request(example(experiment, variant, "?"), offered(setup, bool(experiment.documents)))
    return setup.model, setup.policy, encode(request).body
