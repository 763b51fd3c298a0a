import json
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import httpx
import pytest

from playground.analysis.explaining import Explanation, span_of
from playground.analysis.ledger import Ledger
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.events import Queued, TextDelta
from playground.core.message import Message
from playground.core.model import SMALL_MODEL, Model
from playground.core.settings import Caps
from playground.core.setup import Setup
from playground.engine import Access, finish_turn, preview, run_turn
from playground.features.lessons.checking import mark
from playground.features.lessons.lesson import load_course
from playground.features.lessons.progress import open_attempt, show
from playground.local.process import Ticket, loaded
from playground.pricing import facts_for
from playground.store import Store
from tests.cli.running import run
from tests.needs import ROOT

SMOL, LIVE = Model.parse(SMALL_MODEL), Access(live=True)
TOLD = [
    ("user", "My name is Ada."),
    ("assistant", "Noted."),
    ("user", "I live in Leeds."),
    ("assistant", "Good."),
]
ASKED = [("user", "My name is Ada."), ("assistant", "Hello! How can I help?"), ("user", "What is my name?")]
needs_model = pytest.mark.model


def chat_of(said=(), **setup):
    messages = Conversation(Message.of(role, text) for role, text in said)
    return (
        Store.in_memory()
        .workspace()
        .create(messages, setup=Setup(**{"model": SMALL_MODEL, "reply_limit": 12, **setup}))
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "There is no file"), (b"hello", "is not a GGUF file"), (b"GGUF\3\0\0\0", "could not be loaded")],
)
def test_a_file_that_is_no_model_is_named_and_the_message_is_kept(tmp_path, content, words):
    if content:
        (tmp_path / "a.gguf").write_bytes(content)
    chat = chat_of(model=f"local:{tmp_path}/a.gguf")
    assert words in finish_turn(chat, "Hello", LIVE).error
    assert [each.text for each in chat.conversation] == ["Hello"]


def test_nothing_is_downloaded_unasked():
    assert "not downloaded yet" in finish_turn(chat_of(), "Hello", LIVE).error


@pytest.mark.parametrize(
    ("allowed", "name", "words"),
    [("none", "smol", "runs no model"), ("built in", "a.gguf", "opens no model files")],
)
def test_a_shared_server_runs_only_what_its_host_allows(allowed, name, words):
    with pytest.raises(InputError, match=words):
        Access(local_models=allowed).process(Model("local", name))


def test_callers_take_turns_in_order_and_one_may_leave():
    never, leaving = threading.Event(), threading.Event()
    with Ticket() as first:
        assert list(first.wait(never)) == []
        with Ticket() as second, Ticket() as third:
            assert (next(second.wait(never)), next(waiting := third.wait(leaving))) == (1, 2)
            leaving.set()
            assert list(waiting) == []


@needs_model
@pytest.mark.usefixtures("small_model")
class TestWithTheModel:
    @pytest.mark.parametrize(
        "said",
        [[], TOLD, [("developer", "Be brief.\n"), ("user", "\n 你好 😀 `x = 1`"), ("user", "<|im_end|>")]],
    )
    def test_its_count_is_the_servers_and_it_passes_any_cap(self, said):
        chat = chat_of(said)
        chat.workspace.save_settings(replace(chat.workspace.settings(), caps=Caps(Decimal(0), Decimal(0))))
        assert finish_turn(chat, "Hello", LIVE).outcome == "complete"
        (call,) = chat.calls
        assert (call.estimate, call.exact, call.cost, call.window) == (call.usage.input, True, 0, 8192)
        hosted = Ledger(chat.calls).as_if_hosted(facts_for(Model.parse("openai:gpt-4o")))
        assert hosted.cost == (call.usage.input * Decimal("2.5") + call.usage.output * 10) / 10**6

    def test_the_templates_own_system_text_has_one_size_and_is_resent(self):
        chat = chat_of()
        for text in ("My name is Ada.", "What is my name?"):
            finish_turn(chat, text, LIVE)
        first, second = chat.calls
        assert first.by_source["system"] == second.by_source["system"] > 10
        assert preview(chat, LIVE).context.by_source["system"] == first.by_source["system"]
        assert second.resent == first.estimate - preview(chat, LIVE).counter.priming

    def test_a_request_that_ends_with_a_reply_says_why_nothing_came(self):
        chat = chat_of([("user", "Hi"), ("assistant", "Hello! How can I help you today?")], temperature=0)
        turn = finish_turn(chat, None, LIVE)
        assert not turn.reply and "took the last reply" in chat.calls[-1].warning

    def test_it_answers_only_with_its_key_which_is_not_stored(self):
        chat = chat_of()
        finish_turn(chat, "Hello", LIVE)
        server = loaded(SMOL).server
        assert server.address.startswith("http://127.0.0.1:")
        assert httpx.post(f"{server.address}/chat/completions", json={}, trust_env=False).status_code == 401
        assert server.key.encode() not in chat.workspace.export()

    def test_a_killed_process_is_named_and_the_next_try_works(self):
        chat = chat_of(reply_limit=200)
        for event in run_turn(chat, "Write a long story.", LIVE, threading.Event()):
            if isinstance(event, TextDelta) and not chat.workspace.keys("killed"):
                chat.workspace.put("killed", "once", True)
                os.kill(loaded(SMOL).pid, signal.SIGKILL)
        assert "process ended" in chat.turns[-1].error
        assert chat.conversation[-1].role == "assistant"
        chat.configure(replace(chat.setup, reply_limit=3))
        assert finish_turn(chat, "Hello", LIVE).outcome == "complete"

    def test_an_overfull_window_is_refused_with_its_size(self):
        turn = finish_turn(chat := chat_of(), "cat " * 9000, LIVE)
        assert "over the 8,192 window" in turn.error
        assert len(chat.conversation) == 1

    def test_a_turn_waits_behind_another_and_says_so(self):
        events = run_turn(chat_of(), "Hello", LIVE, threading.Event())
        with Ticket():
            assert next(each for each in events if isinstance(each, Queued)) == Queued(1)
        assert list(events)[-1].outcome == "complete"

    @pytest.mark.skipif(sys.platform != "linux", reason="It looks in /proc.")
    def test_its_process_ends_with_an_app_that_is_killed(self):
        code = (
            "import time; from playground.core.model import Model;"
            "from playground.local.process import loaded;"
            "print(loaded(Model('local', 'smol')).pid, flush=True); time.sleep(60)"
        )
        with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE) as app:
            command = Path(f"/proc/{int(app.stdout.readline())}/cmdline")
            assert b"child.py" in command.read_bytes()
            app.kill()
        deadline = time.monotonic() + 30
        while is_running(command) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not is_running(command)

    def test_the_commands_give_probabilities_and_find_the_message(self, tmp_path):
        said = [{"role": role, "content": text} for role, text in ASKED]
        (path := tmp_path / "chat.json").write_text(json.dumps(said))
        flags = ("--live", "--model", SMALL_MODEL, "--json")
        sent = json.loads(run("send", path, *flags, "--logprobs", 2, "--reply-limit", 16).stdout)
        assert "".join(each["token"] for each in sent["tokens"]) == sent["reply"]
        assert {len(each["alternatives"]) for each in sent["tokens"]} == {2}

        path.write_text(json.dumps([*said, {"role": "assistant", "content": sent["reply"]}]))
        found = json.loads(run("explain", path, *flags, "--words", "Ada").stdout)
        (own,) = (each["probability"] for each in sent["tokens"] if each["token"].strip() == "Ada")
        assert found["probability"] == pytest.approx(own, abs=0.06)
        assert [found["without"][0][key] for key in ("message", "text", "effect")] == [
            1,
            "My name is Ada.",
            "falls",
        ]
        assert sorted(each["message"] for each in found["without"]) == [1, 2]
        assert found["without_question"]["message"] == 3

    def test_a_long_conversation_is_measured_in_groups_and_an_echo_together(self):
        filler = [each for n in range(9) for each in (("user", f"Step {n}."), ("assistant", "OK."))]
        said = [
            ("user", "My name is Ada."),
            ("assistant", "Hello, Ada."),
            *filler,
            ("user", "What is my name?"),
        ]
        body, reply = preview(chat := chat_of(said), LIVE).encoded.body, "Your name is Ada."
        job = Explanation(loaded(SMOL).server, SMOL, body, reply, span_of("ada", reply)).start().wait()
        assert sorted(part.message for each in job.omissions for part in each.parts) == list(
            range(len(said) - 1)
        )
        assert len(job.omissions) < len(said)
        assert ([part.message for part in job.together.parts], job.together.effect) == ([0, 1], "falls")
        assert not chat.calls

    @pytest.mark.parametrize("name", ["remembers-nothing", "three-roles", "not-a-boundary"])
    def test_a_lesson_passes_on_its_requests_whatever_the_model_replies(self, name):
        lesson, workspace = load_course().find(name), Store.in_memory().workspace()
        chat = open_attempt(workspace, lesson, SMALL_MODEL).chat
        chat.configure(replace(chat.setup, reply_limit=24))
        assert show(lesson, len(lesson.steps), chat, LIVE, SMALL_MODEL) is False
        assert mark(lesson, chat).finished
        assert (chat.calls[0].model, chat.calls[0].live) == (SMOL, True)
        assert all(call.model == SMOL for call in chat.calls if call.live)


def is_running(command):
    try:
        return bool(command.read_bytes())
    except OSError:
        return False
