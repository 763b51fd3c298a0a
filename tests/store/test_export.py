"""Export files: what they carry, and what importing one refuses."""

import copy
import json
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.core.errors import InputError
from playground.core.settings import Caps, Settings
from playground.store import Store, is_export, read_export, vetting
from tests.store import make_fixtures as made
from tests.store.making import body_of, pay, start_turn, texts, whole_turn

SAMPLE = json.loads((made.FOLDER / "export-1.json").read_bytes())


def changed(path, value):
    file = inner = copy.deepcopy(SAMPLE)
    for step in path[:-1]:
        inner = inner[step]
    inner[path[-1]] = value
    return json.dumps(file).encode()


def paths(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for step, item in items for found in [(*path, step), *paths(item, (*path, step))]]


def test_importing_twice_gives_two_copies_that_cost_nothing(workspace):
    chat = workspace.create()
    whole_turn(chat, "Héllo", "Hi", body_of(["Héllo"]))
    start_turn(chat, "More", "Sur")
    exported = workspace.export([chat.id])
    assert "Héllo" in exported.decode()
    assert set(json.loads(exported)) == {"format", "version", "conversations"}
    assert is_export(json.loads(exported))
    assert read_export(exported)[0].body(chat.calls[0].id) == body_of(["Héllo"])

    chats = chat, *workspace.restore(exported), *workspace.restore(exported)
    assert len({one.id for one in chats}) == len({one.calls[0].id for one in chats}) == 3
    assert (chats[1].title, texts(chats[1])) == ("Héllo", ["Héllo", "Hi", "More"])
    assert chats[1].calls[1].outcome == chats[1].turns[1].outcome == "interrupted"
    assert [row.cost for row in workspace.spend()] == [Decimal("0.01")]
    pay(chats[1], "0.99", caps=Caps(Decimal("0.99"), Decimal(1)))


def test_a_file_brings_no_address_and_replaces_no_setting(workspace):
    workspace.save_settings(mine := Settings(caps=Caps(per_day=Decimal("0.1"))))
    url = "https://api.anthropic.com.elsewhere.example/v1/messages"
    chat, _ = workspace.restore(changed(("conversations", 0, "calls", 0, "url"), url))
    assert chat.calls[0].url == "https://api.anthropic.com/v1/messages"
    assert "address was not imported" in chat.calls[0].remarks[-1].text
    assert workspace.settings() == mine
    workspace.erase()
    smuggled = {"kind": "settings", "key": "", "value": {"addresses": {"openai": url}}}
    workspace.restore(changed(("records",), [smuggled]))
    assert workspace.settings().addresses == {}


def test_an_export_grows_in_step_with_the_conversation():
    chat, sizes = Store.in_memory().workspace().create(), []
    for number in range(80):
        question = f"{number} " * 200
        whole_turn(chat, question, "ok", body_of([*texts(chat), question]))
        if number in (19, 79):
            sizes.append(len(chat.workspace.export()))
    assert sizes[1] < 5 * sizes[0]


def test_a_small_file_written_by_hand_opens_however_it_was_saved():
    message = {"role": "user", "parts": [{"kind": "text", "text": "Hé"}]}
    file = {"format": "context-playground", "version": 1, "conversations": [{"messages": [message]}]}
    text = json.dumps(file, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    for data in file, text.encode("utf-8-sig"), text.encode("utf-16"):
        assert read_export(data)[0].conversation[0].text == "Hé"


DOUBLING = ["ab", *([at, at] for at in range(60))]
FAULTS = [
    (("version",), 99, r"newer Context Playground \(export version 99"),
    (("version",), "1", "version should be a whole number"),
    (("format",), "other", "not a Context Playground export"),
    (
        ("conversations", 1, "setup", "reply_limit"),
        -1,
        r"conversations\[1\].setup.reply_limit should be from 1",
    ),
    (("conversations", 0, "setup", "temperature"), float("nan"), "setup.temperature should be from 0 to 2"),
    (("conversations", 0, "setup", "tools", "max_rounds"), 10**9, "max_rounds should be from 0 to 100"),
    (("conversations", 0, "setup", "model"), "gpt", "setup.model cannot be used.*PROVIDER:NAME"),
    (
        ("conversations", 0, "messages", 1, "role"),
        "boss",
        r"conversations\[0\].messages\[1\].role: it should be",
    ),
    (("conversations", 0, "messages", 0, "parts", 0), {"txt": "a"}, r"parts\[0\] has no kind"),
    (("conversations", 0, "messages", 0, "parts"), [0] * 10_001, "over 10,000 items"),
    (("conversations", 0, "calls", 0, "cost"), "1e-999999", r"calls\[0\].cost has too many digits"),
    (("conversations", 0, "calls", 0, "usage", "input"), -5, "usage.input should be from 0"),
    (("conversations", 0, "calls", 1, "id"), "c1", "used twice"),
    (("conversations", 0, "bodies"), {}, "names no chunk"),
    (("conversations", 0, "chunks"), [[0]], r"chunks\[0\] should be text"),
    (("conversations", 0, "chunks"), DOUBLING, "request of over 64,000,000 bytes"),
    (("conversations", 0, "chunks"), ["", *DOUBLING[1:]], "more than 24 deep"),
    (("records", 0, "value"), json.loads("[" * 50 + "]" * 50), "nested more than 40"),
]


@pytest.mark.parametrize(("path", "value", "message"), FAULTS, ids=[fault[2][:30] for fault in FAULTS])
def test_a_fault_is_named_by_its_place(path, value, message):
    with pytest.raises(InputError, match=message):
        read_export(changed(path, value))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{\n"format": }', "line 2"),
        (b"[" * 100_000, "nested"),
        (b"[" + b"0," * 2_000_001, "over 2,000,000 values"),
        (b"\x1f\x8b\x08\xff", "not UTF-8"),
        (b"9" * 10_000, "too many digits"),
        (b"[]", "not a Context Playground export"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_what_is_not_an_export_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read_export(data)


def test_a_refused_file_adds_nothing(workspace, monkeypatch):
    with pytest.raises(InputError):
        workspace.restore(changed(("conversations", 1, "setup", "window"), 0))
    monkeypatch.setattr(vetting, "MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match="the limit is 100"):
        workspace.restore(json.dumps(SAMPLE).encode())
    assert (workspace.listing(kind=None), workspace.settings()) == ([], Settings())


ODD = [None, True, -1, 10**30, 0.5, float("inf"), "", "\0\ud800", "x" * 5000, [], [[]], {}, {"a": None}]


def test_any_one_wrong_value_is_refused_plainly_or_imports_and_exports_again(store):
    workspace = store.workspace()

    @settings(max_examples=30)
    @given(st.sampled_from(paths(SAMPLE)), st.sampled_from(ODD))
    def check(path, value):
        chats = []
        with suppress(InputError):
            chats = workspace.restore(changed(path, value))
        assert len(read_export(workspace.export())) == len(chats)
        workspace.erase()

    check()
