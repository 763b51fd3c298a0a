"""Makes this version's sample database and export file: `python -m tests.store.make_fixtures`.

They use every table and every field. Once a version is released its pair is never made again:
later versions add their own, and must still open the old ones.
"""

import dataclasses
import json
import shutil
import tempfile
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from playground.core.billing import CacheRules, Prices, Rates, Tier, Usage
from playground.core.call import Call, RequestFingerprint, Step, Turn
from playground.core.conversation import Conversation
from playground.core.document import Document, Passage
from playground.core.errors import Notice
from playground.core.message import Attachment, Message, ProviderState, Text, ToolCall, ToolResult
from playground.core.model import Model
from playground.core.note import Note
from playground.core.request import Tool
from playground.core.settings import Caps, Loan, Override, Routing, Settings
from playground.core.setup import CustomTool, DocumentSetup, GuardSetup, MockSetup, Setup, ToolSetup
from playground.store import Store, export, schema
from tests.store.making import body_of, pay, start_turn

FOLDER = Path(__file__).parent / "fixtures"
AT = 1_790_000_000.5
RATES = Rates(Decimal(3), Decimal(15), Decimal("0.30"), Decimal("3.75"))
BODY = body_of(["My name is Ada. 你好", "What is my name?"])
PARTS = (
    Text("Looking\0it up."),
    ToolCall("call_1", "lookup", '{"id": 1}'),
    Attachment("file", "plan.pdf"),
    ProviderState("anthropic", '{"signature": "abc"}', "prefix"),
)
REPLY = Message("assistant", PARTS, "helper", False, True, "m2", AT, "c1")
MESSAGES = (
    Message("user", (Text("My name is Ada. 你好"),), id="m1"),
    REPLY,
    Message("tool", (ToolResult("call_1", "No such order.", "lookup", True),), id="m3"),
)
SETUP = Setup(
    "anthropic:claude-sonnet-4-5",
    "summary:4000",
    ("developer",),
    8192,
    "openai:gpt-4o-mini",
    "Summarise.",
    ToolSetup(
        ("calculator",), (CustomTool(Tool("lookup", "Finds.", '{"type": "object"}', True), "ok"),), 3, False
    ),
    DocumentSetup(True, 100, 2, 400, "RULES.md", "Be kind."),
    (GuardSetup("format", "block", "Sorry.", "openai:gpt-4o", "orders", "^[A-Z]", "{}", 2),),
    MockSetup("long", 30, True, "cut", True),
    reply_limit=300,
    temperature=0.5,
    cache_control=True,
    stored_transcript=True,
)
NOTE = Note("summary", "Ada spoke.", 1, Conversation(MESSAGES).digest(1), "recipe", True, True, "c1", "n1")
DOCUMENT = Document("returns.md", "Refunds take five days.")
TURN = Turn(
    "m1",
    "failed",
    "Looking it up.",
    "The stream was cut.",
    (Step("call", "reply", "2,000 tokens in", True, 1.5, "c1"),),
    (Passage("returns.md", 1, DOCUMENT.text, 0.75),),
    ("returns.md#1",),
    ("returns.md#9",),
    at=AT,
    id="t1",
)
CALL = Call(
    "",
    "t1",
    "reply",
    Model("anthropic", "claude-sonnet-4-5"),
    True,
    "https://api.anthropic.com/v1/messages",
    {"system": 500, "history": 1500},
    False,
    correction=1.1,
    policy="summary:4000",
    window=8192,
    reply_reserve=300,
    resent=800,
    prefix_break="message 2",
    remarks=(Notice("The system message moved to a field."),),
    outcome="failed",
    reply=REPLY,
    reasoning="Thinking.",
    stop_reason="length",
    error="The stream was cut.",
    fault="cut",
    warning="Fewer tokens were reported than sent.",
    usage=Usage(2000, 500, 15, 300, 5),
    standing="reported",
    prices=Prices(RATES, (Tier(200_000, RATES),), "a price list"),
    cost=Decimal("0.0051"),
    first_token_seconds=0.25,
    seconds=1.5,
    at=AT,
    id="c1",
)
TRAIL = RequestFingerprint("anthropic:claude-sonnet-4-5", True, "tools", ("one", "two"), "resp_1")
SETTINGS = Settings(
    {"compatible": "http://models.example/v1"},
    {"compatible:mine": Override(RATES, 4096, CacheRules(1024, 128, 600, True, True))},
    Caps(Decimal(1), Decimal(5), Decimal(2)),
    True,
    Routing("openai:gpt-4o-mini", 12),
    "openai:text-embedding-3-small",
    30,
)


def fill(store):
    workspace = store.workspace()
    chat = workspace.create(Conversation(MESSAGES[:2]), title="Ada", setup=SETUP, documents=[DOCUMENT])
    chat.append(Message.of("user", "Replaced."))
    chat.change(lambda old: old.splice(2, 3, MESSAGES[2:]))
    chat.save_note(Note("facts", "Dropped.", id="n0"))
    chat.drop_note("n0")
    chat.save_note(NOTE)
    chat.save_turn(TURN)
    chat.leave(TRAIL)
    call = replace(CALL, conversation_id=chat.id)
    workspace.begin(replace(call, outcome="running"), BODY, worst_case=Decimal("0.02"), loan=Loan())
    workspace.save(call)
    pay(chat, "0", body=b"\xff", live=False, reused=True, at=AT + 1)
    workspace.create(title="A lesson", kind="lesson")
    workspace.save_settings(SETTINGS)
    workspace.put("sample", "key", DOCUMENT)
    start_turn(store.workspace("visitor").create(), "Left running.", "Half a re")
    return chat


def unused_fields(exported):
    """Fields of the stored types that the file never sets to anything but their default."""
    every, used = set(), set()

    def visit(value):
        if isinstance(value, tuple | list | dict):
            for item in value.values() if isinstance(value, dict) else value:
                visit(item)
        elif dataclasses.is_dataclass(value):
            for field in (field for field in dataclasses.fields(value) if field.repr):
                every.add(name := f"{type(value).__name__}.{field.name}")
                item = getattr(value, field.name)
                used.update([name] * (item != field.default))
                visit(item)

    contents = export.read(json.loads(exported))
    for one in contents.conversations:
        visit([list(one.conversation), one.setup, one.notes, one.documents, one.turns, one.calls])
    visit([contents.settings, TRAIL])
    return sorted(every - used)


def main():
    with tempfile.TemporaryDirectory() as folder:
        store = Store(f"sqlite:///{folder}/sample.db")
        exported = fill(store).workspace.export()
        assert not unused_fields(exported), f"Give these a value above: {unused_fields(exported)}"
        store.close()
        shutil.copyfile(f"{folder}/sample.db", FOLDER / f"schema-{schema.VERSION}.db")
    (FOLDER / f"export-{export.VERSION}.json").write_bytes(exported)


if __name__ == "__main__":
    main()
