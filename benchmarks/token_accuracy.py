"""How close our counts come to the input tokens that OpenAI reported for recorded calls.

    python -m benchmarks.token_accuracy FILE

Each line of FILE is {"request": a Chat Completions body, "prompt_tokens": the reported count}.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from playground.core.model import Model
from playground.core.request import Request
from playground.families import family_of
from playground.tokens import count_request, counter_for
from playground.wire import read_messages, read_tools


@dataclass(frozen=True)
class Measured:
    request: Request
    reported: int
    counted: int
    exact: bool

    @property
    def error(self) -> float:
        return abs(self.counted - self.reported) / self.reported


def measure(path: Path) -> list[Measured]:
    rows = []
    for line in filter(bytes.strip, path.read_bytes().splitlines()):
        recorded = json.loads(line)
        body = recorded["request"]
        model = Model("openai", body["model"])
        request = Request(model, tuple(read_messages(body["messages"])), read_tools(body.get("tools", [])))
        counter = counter_for(model)
        exact = not request.tools and all(map(counter.is_exact, request.messages))
        rows.append(Measured(request, recorded["prompt_tokens"], count_request(request, counter), exact))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    rows = measure(parser.parse_args().file)
    groups: dict[str, list[Measured]] = {}
    for row in rows:
        tools = "with tools" if row.request.tools else "no tools"
        groups.setdefault(f"{family_of(row.request.model).name}, {tools}", []).append(row)
    marked = [row for row in rows if row.exact]
    print(f"{'':22}{'calls':>6}{'right':>7}{'median':>8}{'worst':>8}")
    for name, group in [*sorted(groups.items()), ("marked exact", marked), ("all", rows)]:
        if errors := [row.error for row in group]:
            print(f"{name:22}{len(group):6}{errors.count(0):7}{median(errors):8.1%}{max(errors):8.1%}")


if __name__ == "__main__":
    main()
