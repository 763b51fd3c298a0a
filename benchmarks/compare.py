"""A whole `playground compare` against one with a single policy, as processes, and what `agent` saves by it.

    python -m benchmarks.compare FILE...

LoCoMo's own file is given to the command as one file of all its conversations.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.locomo import load
from playground.wire import write_messages

REPEATS = 5


def compare(path: Path, *flags: str) -> tuple[float, dict]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "playground", "compare", str(path), "--json", *flags]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - started, json.loads(printed)


def report(name: str, path: Path) -> None:
    rounds = [(compare(path, "--policy", "tokens:4000"), compare(path)) for _ in range(REPEATS)]
    single, whole = (statistics.median(seconds for seconds, _ in each) for each in zip(*rounds, strict=True))
    rows = {each["policy"]: each for each in rounds[0][1][1]["policies"]}
    baseline, said = rows.get("as recorded", rows["full"]), ""
    if (agent := rows.get("agent")) and baseline["cost_usd"]:
        share = (agent["cost_usd"] + agent["refetch_usd"]) / baseline["cost_usd"]
        said = f" `agent` costs {share:.0%} of {baseline['policy']}, with {agent['calls_intact']:.1%} intact."
    print(f"{name}: {whole:.2f} s against {single:.2f} s, {whole / single:.2f}×.{said}")


def main() -> None:
    for path in map(Path, sys.argv[1:] or sys.exit(__doc__)):
        if "locomo" not in path.name:
            report(path.name, path)
            continue
        with tempfile.TemporaryDirectory() as folder:
            lines = (json.dumps({"messages": write_messages(each.conversation)}) for each in load(path))
            (file := Path(folder, "locomo.jsonl")).write_text("\n".join(lines))
            report(path.name, file)


if __name__ == "__main__":
    main()
