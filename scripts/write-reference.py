"""Rewrites the reference in docs/command-line.md from `--help`. With --check, only compares them."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "command-line.md"
MARKER = "<!-- The rest of this page is written by scripts/write-reference.py. -->"


def reference() -> str:
    sys.path.insert(0, str(ROOT))
    from typer.testing import CliRunner

    from playground.cli import COMMANDS, app

    sections, shared = [], dict[str, str]()
    for words in [[], *([command.__name__.replace("_", "-")] for command in COMMANDS)]:
        shown = CliRunner().invoke(
            app, [*words, "--help"], prog_name="playground", terminal_width=100, catch_exceptions=False
        )
        head, *entries = re.split(r"\n(?=  --)", shown.stdout.strip())
        options = {
            " ".join(each.split()): each for each in entries if not each.startswith("  --help") or not words
        }
        same = [said for said in options if said in shared]
        text = "\n".join([head, *(entry for said, entry in options.items() if said not in same)])
        listed = ", ".join(f"`{said.split()[0]}`" for said in same)
        names = "the options of" if len(same) == len(shared) else f"{listed}, as described for"
        also = f"It also takes {names} `payload`.\n\n" if same else ""
        shared = options if words == ["payload"] else shared
        sections.append(f"### {' '.join(['playground', *words])}\n\n{also}```text\n{text}\n```\n")
    return "\n".join(sections)


def main() -> None:
    old = PAGE.read_text(encoding="utf-8")
    new = f"{old.partition(MARKER)[0]}{MARKER}\n\n{reference()}"
    if "--check" not in sys.argv:
        PAGE.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit("docs/command-line.md is out of date. Run: .venv/bin/python scripts/write-reference.py")


if __name__ == "__main__":
    main()
