"""A whole `playground compare` against one with a single policy, both as processes.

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


def compare(path: Path, *flags: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "playground", "compare", str(path), "--json", *flags]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - started


def report(name: str, path: Path) -> None:
    rounds = [(compare(path, "--policy", "tokens:4000"), compare(path)) for _ in range(REPEATS)]
    single, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"{name}: {whole:.2f} s against {single:.2f} s, {whole / single:.2f}×.")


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
