"""How close our counts come to the input tokens that providers billed for recorded requests.

    python -m benchmarks.token_accuracy FILE [--fit]

Each line of FILE is {"source": "RECORDING#N", "model": "PROVIDER:NAME", "request": a body,
"input_tokens": the bill}. A Chat Completions call may instead have only "request" and "prompt_tokens".
A third of the recordings, chosen by a hash of their names, is held out. With --fit, the rest is
searched for the constants that `families.toml` should have.
"""

import argparse
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from statistics import mean, median

from playground.core.model import Model
from playground.core.request import Request
from playground.families import family_of
from playground.tokens import count_request, counter_for, is_exact
from playground.tokens.counter import FamilyCounter
from playground.wire import decode_request

STEPS = {
    "scale": 0.01,
    "priming": 1,
    "per_message": 1,
    "per_call": 1,
    "definition_scale": 0.01,
    "with_schema": 1,
    "schema_scale": 0.01,
    "seal_scale": 0.002,
    "empty_seal": 10,
}
"""The constants that are fitted, and how finely."""
WORST = 0.15
"""A larger error is something that no constant explains, and must not drag them."""
_GROUPS = {"anthropic": "Claude", "gemini": "Gemini", "openai-responses": "Responses"}


@dataclass(frozen=True)
class Measured:
    request: Request
    reported: int
    counted: int
    exact: bool
    held_out: bool

    @property
    def error(self) -> float:
        return abs(self.counted - self.reported) / self.reported

    @property
    def group(self) -> str:
        forms = {media.form for message in self.request.messages for media in message.media}
        if forms:
            return "With PDFs" if "pdf" in forms else "With images"
        return _GROUPS.get(self.request.model.protocol, "Chat Completions")


def measure(path: Path) -> list[Measured]:
    rows = []
    for line in filter(bytes.strip, path.read_bytes().splitlines()):
        recorded = json.loads(line)
        body = recorded["request"]
        named = recorded.get("model", "")
        model = Model.parse(named if "input_tokens" in recorded else f"openai:{body['model']}")
        request = replace(decode_request(model.protocol, body, imported=True), model=model)
        counter, reported = counter_for(model), recorded.get("input_tokens") or recorded["prompt_tokens"]
        held_out = hashlib.sha256(recorded.get("source", "").partition("#")[0].encode()).digest()[0] % 3 == 0
        rows.append(
            Measured(request, reported, count_request(request, counter), is_exact(request, counter), held_out)
        )
    return rows


def fit(rows: Sequence[Measured]) -> dict[str, float]:
    """Moves one constant at a time for as long as the mean error falls. Returns how far each moved."""
    families = {row.request.model: family_of(row.request.model) for row in rows}

    def loss(moves: dict[str, float]) -> float:
        counters = {}
        for model, family in families.items():
            moved = {name: max(0, getattr(family.counting, name) + by) for name, by in moves.items()}
            counters[model] = FamilyCounter(
                model, replace(family, counting=replace(family.counting, **moved))
            )
        counts = (count_request(row.request, counters[row.request.model]) for row in rows)
        return mean(min(WORST, abs(n / row.reported - 1)) for n, row in zip(counts, rows, strict=True))

    moves: dict[str, float] = {}
    least = loss(moves)
    while True:
        tried = [
            moves | {name: round(moves.get(name, 0) + times * step, 3)}
            for name, step in STEPS.items()
            for times in (-5, -1, 1, 5)
        ]
        best, after = min(zip(tried, map(loss, tried), strict=True), key=lambda pair: pair[1])
        if after > least - 1e-4:
            return {name: by for name, by in moves.items() if by}
        moves, least = best, after


def print_fits(rows: Sequence[Measured]) -> None:
    families = defaultdict[str, list[Measured]](list)
    for row in rows:
        if not row.held_out and not row.group.startswith("With"):
            families[family_of(row.request.model).name].append(row)
    for name, group in sorted(families.items()):
        print(f"{name}, {len(group)} calls: add {fit(group) or 'nothing'}")


def print_errors(title: str, rows: Sequence[Measured]) -> None:
    groups = defaultdict[str, list[float]](list)
    for row in rows:
        groups[row.group].append(row.error)
    groups["Marked exact"] = [row.error for row in rows if row.exact]
    print(f"{title:18}{'calls':>6}{'right':>7}{'median':>8}{'90th':>8}{'worst':>8}")
    for name, errors in sorted(groups.items()):
        if errors:
            ninetieth = sorted(errors)[ceil(0.9 * len(errors)) - 1]
            print(
                f"{name:18}{len(errors):6}{errors.count(0):7}{median(errors):8.1%}{ninetieth:8.1%}{max(errors):8.1%}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    rows = measure(arguments.file)
    print_errors("FITTED ON", [row for row in rows if not row.held_out])
    if arguments.fit:
        print_fits(rows)
    else:
        print_errors("HELD OUT", [row for row in rows if row.held_out])


if __name__ == "__main__":
    main()
