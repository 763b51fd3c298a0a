import ast
import json
from dataclasses import replace

import anthropic.types.beta
import httpx
import pytest
from pydantic import TypeAdapter

from playground.analysis.replay import Replayer
from playground.analysis.take_home import built_in, snippet
from playground.core.conversation import Conversation
from playground.core.model import Model
from playground.core.note import Note
from playground.core.request import Tool
from playground.core.setup import Setup
from playground.features.compare.probes import EXAMPLES, example
from playground.memory import PRESETS, parse_policy
from playground.wire import encode, write_messages

CASES = [
    ("anthropic:claude-sonnet-5-5", "tokens:1500,step=300,mask"),
    ("anthropic:claude-sonnet-5-5", "agent"),
    ("openai:gpt-6-luna", "hybrid:1500"),
    ("openai-responses:gpt-6-luna", "retrieve:1200"),
    ("gemini:gemini-2.5-flash", "window:6,summary"),
]


def answer_with(monkeypatch, texts):
    def post(url, **options):
        reply = {"choices": [{"message": {"content": next(texts)}, "finish_reason": "stop"}]}
        return httpx.Response(200, json=reply, request=httpx.Request("POST", url))

    monkeypatch.setattr(httpx, "post", post)
    for name in ("OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "not-a-key")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize(("model", "policy"), CASES)
def test_the_snippet_makes_the_requests_that_compare_showed(name, model, policy, monkeypatch):
    transcript = example(name)[0]
    messages = list(transcript.conversation)
    messages[3] = replace(messages[3], pinned=True)
    setup = replace(transcript, tools=transcript.tools or (Tool("look", "Looks."),)).as_setup()
    transcript = replace(
        transcript,
        conversation=Conversation(messages),
        notes=(Note("facts", "- We use Vue 3."),),
        setup=replace(setup, temperature=0.5, reply_limit=700),
    )
    replayer = Replayer(transcript, model=model)
    played = replayer.replay(parse_policy(policy))
    answer_with(monkeypatch, (note.text for note in played.notes[1:]))

    code = snippet(
        played.policy, replayer.setup, replayer.inputs(()).tools, replayer.conversation, replayer.notes
    )
    start, each_call = code.split("# Before each call:")
    names = {"print": lambda *_: None}
    exec(start, names)
    for position in played.replies:
        names["messages"] = write_messages(messages[:position])
        exec(each_call, names)
        shown = json.loads(encode(replayer.request(played.context(position))).body)
        assert shown["tools"]
        assert names["request"] == {key: value for key, value in shown.items() if "stream" not in key}
    assert ("cache_control" in json.dumps(shown)) == model.startswith("anthropic")


@pytest.mark.parametrize("policy", [*PRESETS, "full,facts"])
@pytest.mark.parametrize("model", ["openai:gpt-4o", 'ollama:a"b{c}\\'])
def test_the_snippet_runs_as_it_stands(policy, model, monkeypatch):
    answer_with(monkeypatch, iter(["NONE"]))
    names = {}
    exec(snippet(parse_policy(policy), Setup(model=model)), names)
    assert names["request"]["messages"] == names["messages"]
    assert names["request"]["model"] == model.partition(":")[2]


def test_text_from_a_transcript_stays_text():
    hostile = '"""\nraise SystemExit  # \' {x}'
    setup = Setup(summary_prompt=hostile, stop=(hostile,))
    code = snippet(parse_policy("summary"), setup, [Tool("look", hostile)], notes=[Note("facts", hostile)])
    assert (
        sum(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(code))) == 1
    )  # The summariser's own.


@pytest.mark.parametrize("policy", ["agent:9000,spare=read", "full,keep=5", "summary"])
def test_anthropics_own_setting_is_one_that_its_sdk_takes(policy):
    setting = built_in(parse_policy(policy), Model.parse("anthropic:claude-sonnet-5-5"))["context_management"]
    adapter = TypeAdapter(anthropic.types.beta.BetaContextManagementConfigParam)
    valid = adapter.validate_python(setting)
    assert [edit.keys() for edit in valid["edits"]] == [edit.keys() for edit in setting["edits"]]
