"""`trace --totals` on a folder of Claude Code logs, against `json.loads` on its lines, as whole processes.

    python -m benchmarks.folder LOG [GIGABYTES]

The folder is made of copies of LOG, each with ids of its own.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in path.open("rb"):
        json.loads(line)
"""


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds, and the most memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed.")
    return time.perf_counter() - started, used.ru_maxrss / 1000


def main() -> None:
    log, size = Path(sys.argv[1]).read_bytes(), float(sys.argv[2] if sys.argv[2:] else 2) * 1e9
    pieces, made = re.split(rb'(?<="msg_)|(?<="sessionId":")', log), 0
    with tempfile.TemporaryDirectory() as folder:
        for share in (0.1, 1):
            while made * len(log) < share * size:
                Path(folder, f"{made}.jsonl").write_bytes((b"%x-" % made).join(pieces))
                made += 1
            parsing, _ = measure("-c", PARSE, folder)
            totals, memory = measure("-m", "playground", "trace", folder, "--totals")
            print(
                f"{made:,} logs, {made * len(log) / 1e9:.1f} GB: {totals / parsing:.2f}× json.loads "
                f"({totals:.1f} s), in {memory:.0f} MB"
            )


if __name__ == "__main__":
    main()
