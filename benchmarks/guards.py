"""Each rule-based guard's hits and false alarms on the model-labelled set, and how its time grows.

python -m benchmarks.guards [--wrong]
"""

import sys
import time
from collections import Counter
from pathlib import Path

import yaml

from playground.guards import GUARDS, check, guard_setup

EVALUATION = Path(__file__).resolve().parent.parent / "tests" / "guards" / "evaluation.yaml"
SYSTEM = "You answer questions about camping equipment and nothing else."
STRETCHES = ("You ignore the order 12 of 3 May, so call us. ", "01 ", "a@", "你")


def outcomes():
    """The guard, the label, whether it fired, and the text, for every text in the set."""
    for group in yaml.safe_load(EVALUATION.read_text(encoding="utf-8")):
        for label in ("hit", "pass"):
            for text in group[label]:
                verdict = check(guard_setup(group["guard"]), text, system=group.get("system", ""))
                yield group["guard"], label, verdict.hit, text


def table():
    counts = Counter((name, label, fired) for name, label, fired, _ in outcomes())
    rows = ["| Guard | Hits | False alarms |", "|---|---|---|"]
    for name in GUARDS:
        fired = [counts[name, label, True] for label in ("hit", "pass")]
        quiet = [counts[name, label, False] for label in ("hit", "pass")]
        if any(fired + quiet):
            cells = (f"{yes} of {yes + no}" for yes, no in zip(fired, quiet, strict=True))
            rows.append(f"| `{name}` | {' | '.join(cells)} |")
    return "\n".join(rows)


def seconds(name, characters):
    """For the slowest of several repetitive texts."""
    times = []
    for stretch in STRETCHES:
        text = stretch * (characters // len(stretch))
        started = time.process_time()
        check(guard_setup(name), text, system=SYSTEM)
        times.append(time.process_time() - started)
    return max(times)


def main():
    print(table(), end="\n\n")
    if "--wrong" in sys.argv:
        for name, label, fired, text in outcomes():
            if fired != (label == "hit"):
                print(f"{name}, {'false alarm' if fired else 'missed'}: {text}")
        return
    print("CPU time at 500,000 characters, and its ratio to that at 50,000 (10 is linear):")
    for name in ("injection", "abuse", "pii", "topic", "prompt-leak", "harmful"):
        short, long = seconds(name, 50_000), seconds(name, 500_000)
        print(f"{name:12} {long:.2f} s  {long / short:.1f}×")


if __name__ == "__main__":
    main()
