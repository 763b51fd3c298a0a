"""From starting the server to the first paint, beside an empty Streamlit app: `python -m benchmarks.startup`.

Ours counts as painted when the welcome text and the chat box are both on screen.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tests.chromium import App, launched, new_page

RUNS = 7


def seconds_to_paint(browser: Any, home: Path, script: str, selectors: tuple[str, ...]) -> float:
    page = new_page(browser)
    app = App(home, command=[sys.executable, "-m", "streamlit", "run", script])
    started = time.perf_counter()
    with app:
        page.goto(app.url, wait_until="commit")
        page.wait_for_function("all => all.every(one => document.querySelector(one))", arg=list(selectors))
        seconds = time.perf_counter() - started
    page.context.close()
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name, launched() as browser:
        folder = Path(name)
        (folder / "empty.py").write_text('import streamlit as st\nst.text("Empty")\n', encoding="utf-8")
        welcome = ("[data-testid=stHeading]", "[data-testid=stChatInput]")
        pairs = [
            (
                seconds_to_paint(browser, folder / f"ours{run}", "app.py", welcome),
                seconds_to_paint(
                    browser, folder / "empty", str(folder / "empty.py"), ("[data-testid=stText]",)
                ),
            )
            for run in range(1 + RUNS)
        ][1:]
    ours, empty = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(
        f"First paint: {ours:.2f} s, against {empty:.2f} s for an empty app: {ours / empty:.2f}× (at most 2)"
    )


if __name__ == "__main__":
    main()
