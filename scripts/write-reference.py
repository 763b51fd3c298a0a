"""Rewrites the reference in docs/command-line.md from `--help`. With --check, only compares them."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "command-line.md"
MARKER = "<!-- The rest of this page is written by scripts/write-reference.py. -->"


def reference() -> str:
    sys.path.insert(0, str(ROOT))
    from typer.testing import CliRunner

    from playground.cli import COMMANDS, app

    sections = []
    for words in [[], *([command.__name__.replace("_", "-")] for command in COMMANDS)]:
        shown = CliRunner().invoke(
            app, [*words, "--help"], prog_name="playground", terminal_width=100, catch_exceptions=False
        )
        sections.append(f"### {' '.join(['playground', *words])}\n\n```text\n{shown.stdout.strip()}\n```\n")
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
