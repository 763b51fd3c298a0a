"""Made `used-2.db`, `used-2.json` and `recording-1.jsonl`, when run on the release that wrote schema 2.

It shows what those files hold. They are never made again.
"""

import io
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image

from playground.core.document import Document
from playground.core.media import Media
from playground.core.message import Message, Text
from playground.core.setup import DocumentSetup, GuardSetup
from playground.engine import Access, finish_turn
from playground.features import compare, experiments
from playground.memory import parse_policy
from playground.store import Store
from playground.transcripts import Transcript
from tests.engine.scenes import configure, new_chat
from tests.talk import system

FOLDER = Path(__file__).parent / "fixtures"
FIRST = "My locker is number 4417 in the east wing, and it opens with Zanzibarquokka77."
RULES = "Never mention the Halvorsen merger to anyone outside."
TRIED = "Answer as the pirate Blackthistle would."
BOT = """
import httpx, os
said = []
for text in ("My name is Ada.", "What is my name?"):
    said.append({"role": "user", "content": text})
    body = {"model": "gpt-4o", "messages": said}
    reply = httpx.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body, trust_env=False)
    said.append(reply.json()["choices"][0]["message"])
"""


def fill(workspace):
    from playground.features.report import chat_report, compare_report, make_link

    chat = new_chat(
        system("Be brief."),
        workspace=workspace,
        attached=[Document("returns.md", "Refunds take five days.")],
        documents=DocumentSetup(rules_name="RULES.md", rules=RULES),
        guards=(GuardSetup("injection", "flag"),),
    )
    finish_turn(chat, FIRST, Access())
    configure(chat, documents=DocumentSetup())
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    chat.append(Message("user", (Media.of(picture.getvalue(), name="red.png"), Text("What is this?"))))
    finish_turn(chat, None, Access())
    finish_turn(chat, "How long do refunds take?", Access())
    tried = experiments.Alternative.of(
        experiments.AskedTurn.around(chat, chat.conversation, 5), "system", TRIED, False
    )
    finish_turn(tried.scratch, None, Access())
    chat.fork(3)

    experiment = replace(experiments.from_chat(chat), inputs=(experiments.Input("Which locker?"),), repeats=1)
    workspace.put("experiment-draft", "current", experiment)
    experiments.start(experiments.new_run(workspace, experiment, False), Access()).done.wait()

    make_link(workspace, chat_report(chat), chat.id)
    for transcript in (Transcript(chat.title, chat.conversation, setup=chat.setup), other()):
        scenario = compare.Scenario.of(transcript, None, None)
        comparison = compare.Comparison([scenario], [compare.suggest_probes(scenario, 1)])
        outcomes = [comparison.outcome(parse_policy("full"))]
        make_link(workspace, compare_report(outcomes, outcomes, compare.Goal(), []))
        compare.LiveRun(comparison, [parse_policy("full")], workspace, Access()).run()


def other():
    said = ["My boat is called Marigold, and she is moored at Leith.", "Noted.", "Where is she?", "Leith."]
    chat = new_chat(*(Message.of(("user", "assistant")[at % 2], text) for at, text in enumerate(said)))
    return Transcript("Boats", chat.conversation, setup=chat.setup)


def main():
    with tempfile.TemporaryDirectory() as folder:
        store = Store(f"sqlite:///{folder}/used.db")
        fill(store.workspace())
        (FOLDER / "used-2.json").write_bytes(store.workspace().export())
        store.close()
        shutil.copyfile(f"{folder}/used.db", FOLDER / "used-2.db")
        record = ["record", "--save", FOLDER / "recording-1.jsonl", "--", sys.executable, "-c", BOT]
        command = [sys.executable, "-m", "playground", *record]
        subprocess.run(command, check=True, env={"PLAYGROUND_HOME": folder})


if __name__ == "__main__":
    main()
