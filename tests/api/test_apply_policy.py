import asyncio
import copy
import json
import subprocess
import sys

import pytest

import playground
from playground import InputError, apply_policy, apply_policy_async
from playground.core.setup import Setup


def chat(turns):
    messages = [{"role": "system", "content": "Be brief."}]
    for turn in range(turns):
        messages.append(
            {"role": "user", "content": f"Tell me about subject {turn}, at some length.", "mine": turn}
        )
        messages.append({"role": "assistant", "content": f"Subject {turn} is a long and winding story."})
    return [*messages, {"role": "user", "content": "What now?"}]


class Summariser:
    def __init__(self):
        self.requests = []

    def __call__(self, request, reply_limit):
        self.requests.append(request)
        return "We talked."


def test_messages_sent_whole_are_the_callers_own_and_each_has_a_fate():
    messages = chat(3)
    before = copy.deepcopy(messages)
    result = apply_policy(messages, "window:3", pinned=[1])
    assert [id(each) for each in result.messages] == [id(messages[at]) for at in (0, 1, 5, 6, 7)]
    assert [each.fate for each in result.fates] == ["whole"] * 2 + ["dropped"] * 3 + ["whole"] * 3
    assert messages == before


def test_tokens_are_counted_as_openai_counts_them():
    # Three for the message's markers, one for its role, one for "Hello" and three to open the reply.
    result = apply_policy([{"role": "user", "content": "Hello"}], "full", model="openai:gpt-4o")
    assert (result.tokens, result.exact) == (8, True)
    tools = [{"type": "function", "function": {"name": "look"}}]
    assert apply_policy([{"role": "user", "content": "Hello"}], "full", tools=tools).by_source["tools"] > 0


def test_the_default_model_is_the_apps():
    assert f"openai:{apply_policy(chat(1), 'full').request['model']}" == Setup().model


def test_notes_survive_json_are_not_made_twice_and_do_not_pile_up():
    summarise, notes = Summariser(), []
    for turns in range(80):
        result = apply_policy(chat(turns), "summary:400", summarise=summarise, notes=notes)
        notes = json.loads(json.dumps(result.notes))
        assert result.tokens <= 400
    assert "We talked." in result.messages[1]["content"]
    assert "mine" in result.messages[1]
    assert sum("subject 3," in request[-1]["content"] for request in summarise.requests) == 1
    assert len(notes) <= 5 < len(summarise.requests) < 25


def test_an_async_summariser_gives_what_a_plain_one_gives():
    plain = Summariser()

    async def summarise(request, reply_limit):
        await asyncio.sleep(0)
        return plain(request, reply_limit)

    awaited = asyncio.run(apply_policy_async(chat(60), "summary:400", summarise=summarise, pinned=[1]))
    assert plain.requests
    assert awaited == apply_policy(chat(60), "summary:400", summarise=Summariser(), pinned=[1])


def test_facts_join_a_message_without_losing_its_image_and_can_be_changed():
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    messages = [{"role": "user", "content": [image]}]
    first = apply_policy(messages, "latest", facts=["We use Vue 3."])
    assert first.messages[0]["content"] == [
        {"type": "text", "text": "<facts>\n- We use Vue 3.\n</facts>"},
        image,
    ]
    assert "React" in str(apply_policy(messages, "latest", facts=["React"], notes=first.notes).messages)
    assert apply_policy(messages, "latest", notes=first.notes).messages == messages


def test_an_sdk_object_among_the_messages_is_read_and_handed_back():
    class Reply:
        def model_dump(self, exclude_none):
            return {"role": "assistant", "content": "Hi"}

    messages = [{"role": "user", "content": "Hello"}, Reply()]
    assert apply_policy(messages, "full").messages == messages


def test_a_message_edited_in_place_between_calls_is_seen():
    messages = chat(3)
    before = apply_policy(messages, "full").tokens
    messages[1]["content"] += " one two three"
    assert apply_policy(messages, "full").tokens == before + 3


def test_your_own_embedding_function_is_used():
    def embed(texts):
        return [[1, 0] if "subject 14," in text or "now" in text else [0, 1] for text in texts]

    messages = [*chat(30)[:-1], {"role": "user", "content": "Zebras now?"}]
    assert apply_policy(messages, "retrieve:200,embed", embed=embed).fates[29].fate == "retrieved"
    assert apply_policy(messages, "retrieve:200").fates[29].fate == "dropped"


def test_a_request_over_budget_is_sent_whole_with_a_warning():
    with pytest.warns(UserWarning, match="3 over the 5 budget"):
        result = apply_policy([{"role": "user", "content": "Hello"}], "tokens:5", model="openai:gpt-4o")
    assert len(result.messages) == 1
    assert result.over_budget


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"policy": "newest"}, "The policies are"),
        ({"policy": None}, "are text"),
        ({"policy": "hybrid:4000"}, "Pass summarise="),
        ({"policy": "full,facts", "summarise": lambda request, limit: {}}, "must return the reply's text"),
        ({"model": "gpt-4o"}, "PROVIDER:NAME"),
        ({"messages": "Hello"}, "must be a list"),
        ({"messages": [{"content": "Hello"}]}, "Message 1"),
        ({"messages": None}, "must be a list"),
        ({"pinned": [False, True]}, "not an index"),
        ({"summarise": "gpt-4o-mini"}, "summarise must be a function"),
        ({"summarise": asyncio.sleep}, "not an async one"),
        ({"embed": True}, "embed must be a function"),
        ({"summary_prompt": ["Be brief."]}, "must be text"),
        ({"cache": "yes"}, "a lifetime"),
        ({"summary_window": "8k"}, "whole number"),
        ({"pinned": [99]}, "not an index"),
        ({"facts": "We use Vue."}, "must be a list"),
        ({"notes": [{"kind": "summary"}]}, "earlier result"),
    ],
)
def test_bad_input_names_the_fix(arguments, says):
    with pytest.raises(InputError, match=says):
        apply_policy(**{"messages": chat(1), "policy": "full", **arguments})


def test_the_package_imports_nothing_until_used_and_never_the_app():
    code = """
import sys, playground
assert [name for name in sys.modules if name.startswith("playground.")] == []
playground.apply_policy([{"role": "user", "content": "Hi"}], "tokens:100")
assert not {"streamlit", "sqlalchemy", "pandas", "numpy", "genai_prices"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(hasattr(playground, name) for name in playground.__all__)
