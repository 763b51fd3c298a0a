"""Retakes the README's screenshots: .venv/bin/python scripts/screenshot.py"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from tests.chromium import App, click, launched, new_page, say, settle

    with tempfile.TemporaryDirectory() as folder, App(Path(folder, "app")) as app, launched() as browser:
        page = new_page(browser)
        page.goto(app.url)
        click(page, "A window forgets")
        for text in ("My flight is on Tuesday.", "When is my flight?"):
            say(page, text)
        page.mouse.click(900, 28)
        page.wait_for_timeout(1000)
        page.screenshot(path=ROOT / "docs" / "chat.png")
        page.get_by_role("link", name="Traces").click()
        page.locator(".cp-items").first.wait_for()
        settle(page)
        page.mouse.click(1100, 28)
        page.screenshot(path=ROOT / "docs" / "traces.png")


if __name__ == "__main__":
    main()
