"""From Enter until the reply and its chart are painted, in Chromium: `python -m benchmarks.chat_page`.

Both conversations are made by real turns, so the long one has 1,000 Calls to chart as well.
"""

import random
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from playground.core.setup import MockSetup, Setup
from playground.engine import Access, finish_turn
from playground.store import Chat, Workspace
from tests.chromium import App, launched, new_page, settle

SHORT, LONG, SENDS, PLAIN_SENDS = 20, 2000, 9, 3
SETUP = Setup("openai:gpt-4.1", "window:20", mock=MockSetup(length="medium", words_per_second=0))
WORDS = ["garden", "plan", "spring", "seeds", "water", "fence", "light", "soil", "path", "the", "and", "by"]

PLAIN_LOOP = """
import streamlit as st
if "messages" not in st.session_state:
    st.session_state.messages = {messages!r}
for role, text in st.session_state.messages:
    st.chat_message(role).markdown(text)
if question := st.chat_input():
    reply = f"Reply {{len(st.session_state.messages) + 2}}."
    for role, text in (("user", question), ("assistant", reply)):
        st.session_state.messages.append((role, text))
        st.chat_message(role).markdown(text)
"""
STOPWATCH = """(condition) => {
  const painted = new Function(`return ${condition}`);
  window.elapsed = new Promise((resolve) => document.addEventListener("keydown", (event) => {
    const look = () => painted()
      ? requestAnimationFrame(() => resolve(performance.now() - event.timeStamp))
      : requestAnimationFrame(look);
    look();
  }, { once: true, capture: true }));
}"""


def question(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS, k=20))


def conversation_of(workspace: Workspace, messages: int) -> Chat:
    chat, access, chance = workspace.create(setup=SETUP), Access(), random.Random(messages)
    for _ in range(messages // 2):
        finish_turn(chat, question(chance), access)
    return chat


def time_send(page: Any, text: str, painted: str) -> float:
    page.get_by_test_id("stChatInputTextArea").fill(text)
    page.evaluate(STOPWATCH, painted)
    page.keyboard.press("Enter")
    milliseconds: float = page.evaluate("window.elapsed")
    settle(page)
    return milliseconds


def time_ours(browser: Any, app: App, chats: list[Chat], policy: str) -> list[float]:
    """The conversations take turns, so that a busy moment falls on both."""
    chance, pages, times = random.Random(0), [], [list[float]() for _ in chats]
    for chat in chats:
        chat.configure(replace(chat.setup, policy=policy))
        pages.append(new_page(browser))
        pages[-1].goto(f"{app.url}/?c={chat.id}")
        pages[-1].wait_for_selector("[data-testid=stVegaLiteChart] svg")
    for _ in range(1 + SENDS):
        for chat, page, taken in zip(chats, pages, times, strict=True):
            text, turns = question(chance), len(chat.workspace.open(chat.id).turns)
            replied = f"[...document.querySelectorAll('.cp-message')].at(-2)?.innerText.includes('{text}')"
            charted = f"""document.querySelector('.role-mark [aria-label^="turn: {turns + 1};"]')"""
            taken.append(time_send(page, text, f"{replied} && {charted}"))
            assert chat.workspace.open(chat.id).turns[-1].outcome == "complete"
            chat.undo()
    for page in pages:
        page.context.close()
    return [statistics.median(taken[1:]) for taken in times]


def time_plain_loop(browser: Any, folder: Path, chat: Chat) -> float:
    messages = [(message.role, message.text) for message in chat.conversation]
    (folder / "plain.py").write_text(PLAIN_LOOP.format(messages=messages), encoding="utf-8")
    command = [sys.executable, "-m", "streamlit", "run", str(folder / "plain.py")]
    with App(folder / "plain", command=command) as app:
        page, times = new_page(browser), []
        page.set_default_timeout(300_000)
        page.goto(app.url)
        page.wait_for_selector("[data-testid=stChatInput]")
        settle(page)
        for sent in range(1, 2 + PLAIN_SENDS):
            last = "[...document.querySelectorAll('[data-testid=stChatMessage]')].at(-1).textContent"
            times.append(time_send(page, "Hello", f"{last}.includes('Reply {len(messages) + 2 * sent}.')"))
        page.context.close()
    return statistics.median(times[1:])


def main() -> None:
    with tempfile.TemporaryDirectory() as name, launched() as browser:
        with App(Path(name, "ours")) as app:
            chats = [conversation_of(app.workspace(), messages) for messages in (SHORT, LONG)]
            times = {policy: time_ours(browser, app, chats, policy) for policy in ("window:20", "full")}
        for (policy, (short, long)), most in zip(times.items(), (1.5, 3), strict=True):
            figures = f"{short:.0f} ms at {SHORT} messages, {long:.0f} ms at {LONG:,}"
            print(f"{policy}: {figures}: {long / short:.2f}× (at most {most})")
        plain = time_plain_loop(browser, Path(name), chats[1])
        ratio = plain / times["window:20"][1]
        print(f"st.chat_message loop: {plain:.0f} ms at {LONG:,}: {ratio:.1f}× ours (at least 15)")


if __name__ == "__main__":
    main()
