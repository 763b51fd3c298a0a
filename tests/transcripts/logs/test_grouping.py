"""Whole requests are put into the conversations that they came from."""

import json
import random

import pytest

from playground.core.billing import Usage
from playground.transcripts import read_files, read_transcripts
from tests.transcripts.logs.logged import exchange, lines, say, sent, sizes, texts, trace

SYSTEM = say("system", "You answer questions about orders.")
EXAMPLES = [
    say("user", "Where is order 1?"),
    say("assistant", "Order 1 left the warehouse on Monday morning."),
]


def flattened(history):
    return [SYSTEM, say("user", "\n".join(f"{each['role']}: {each['content']}" for each in history))]


APPS = {
    "full": lambda history: [SYSTEM, *history],
    "window": lambda history: [SYSTEM, *history[-3:]],
    "last reply": lambda history: [SYSTEM, *history[-2:]],
    "pinned": lambda history: [SYSTEM, history[0], *history[1:][-2:]],
    "summary": lambda h: [SYSTEM, *[say("user", f"Summary of {len(h)}.")] * (len(h) > 3), *h[-3:]],
    "clock": lambda history: [say("system", f"It is 10:{len(history):02}. Help."), *history],
    "examples": lambda history: [SYSTEM, *EXAMPLES, *history],
    "masked": lambda h: [SYSTEM, *(say(each["role"], "[hidden]") for each in h[:-3]), *h[-3:]],
    "no replies": lambda history: [SYSTEM, *history[::2]],
    "retrieval": lambda h: [SYSTEM, *h[:-1], say("user", f"Context: a page.\n{h[-1]['content']}")],
    "flattened": flattened,
}


def interleaved(app, seed, users=4, turns=5):
    """Everyone opens alike and often says only "yes". A call's input tokens name its user and turn."""
    chance, records = random.Random(seed), []
    histories = [[] for _ in range(users)]
    for user in chance.sample(list(range(users)) * turns, users * turns):
        history, turn = histories[user], len(histories[user]) // 2
        is_vague = app != "no replies" and (turn == 0 or chance.random() < 0.4)
        history.append(say("user", "yes" if is_vague else f"Question {turn} of customer {user}"))
        reply = f"Customer {user}, here is the answer to your question number {turn}."
        records.append(exchange(APPS[app](history), reply, 100 * (user + 1) + turn))
        history.append(say("assistant", reply))
    return records, histories


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("app", APPS)
def test_interleaved_users_are_told_apart_whatever_the_app_does_to_the_history(app, seed):
    records, histories = interleaved(app, seed)
    found = trace(*records)
    assert sorted([call.usage.input for call in each.calls] for each in found.transcripts) == [
        [100 * user + turn for turn in range(5)] for user in (1, 2, 3, 4)
    ]
    asked = {r["response"]["usage"]["prompt_tokens"]: r["request"] for r in records}
    for call in found.calls:
        assert call.request.body == asked[call.usage.input]
        assert texts(call.request.messages) == [each["content"] for each in call.request.body["messages"]]
        assert len({message.id for message in call.request.messages}) == len(call.request.messages)
    for each in found.transcripts:
        history = [message["content"] for message in histories[each.calls[0].usage.input // 100 - 1]]
        step = 2 if app in ("retrieval", "flattened") else 1
        assert texts(each.conversation)[-10:][::-step] == history[::-step]
        assert [call.request.follows for call in each.calls] == ["", *(call.id for call in each.calls[:-1])]


@pytest.mark.parametrize("app", ["full", "window", "clock", "examples", "summary"])
def test_requests_without_replies_are_grouped_too(app):
    history, records = {"Ada": [], "Bo": []}, []
    for turn in range(4):
        for name, said in history.items():
            said.append(say("user", f"{name} asks {turn}"))
            records.append({"model": "gpt-4o", "messages": APPS[app](said)})
            said.append(say("assistant", f"{name} is told {turn}"))
    assert sizes(trace(*records)) == [4, 4]
    assert read_transcripts(lines(*records)).total == 2


def test_a_resent_message_is_held_once():
    found = trace(*interleaved("window", 0, users=1)[0])
    assert len({id(message) for call in found.calls for message in call.request.messages}) == 1 + 9
    assert found.calls[1].request.messages[2] is found.calls[0].reply
    assert found.calls[2].request.body["messages"][1] is found.calls[1].request.body["messages"][3]


def test_training_examples_that_open_alike_stay_separate_conversations():
    records = [
        {"messages": [SYSTEM, say("user", "Hi"), say("assistant", "Hello")]},
        {"messages": [SYSTEM, say("user", "Hi"), say("assistant", "Hey"), *EXAMPLES]},
        {"messages": [SYSTEM, say("user", "Hi"), say("assistant", "Hello")]},
        {"messages": [SYSTEM, say("user", "Yo"), say("assistant", "Hello"), *EXAMPLES]},
    ]
    imported = read_transcripts(lines(*records))
    assert (imported.format, imported.total) == ("openai-finetune", 4)


def test_calls_that_share_nothing_are_one_conversation_only_if_the_log_says_so():
    def log(**more):
        return trace(
            *(exchange([SYSTEM, say("user", text)], "OK", **more) for text in ("I am Ada", "Who am I?"))
        )

    assert sizes(log()) == [1, 1]
    (together,) = log(session_id="s1").transcripts
    assert texts(together.conversation)[1:] == ["I am Ada", "OK", "Who am I?", "OK"]


def test_two_users_who_say_the_same_are_told_apart_by_their_ids():
    first, second = [say("user", "Hi")], [say("user", "Hi"), say("assistant", "Hello"), say("user", "Bye")]
    found = trace(
        exchange(first, "Hello", 1, user="ada"),
        exchange(first, "Hello", 2, user="bo"),
        exchange(second, "Bye", 3, user="ada"),
    )
    assert [[call.usage.input for call in each.calls] for each in found.transcripts] == [[1, 3], [2]]


def test_a_compaction_joins_the_calls_before_and_after_it():
    summary = "Ada ordered a blue kettle, and wants it sent to her office by Friday."
    history = [SYSTEM, *EXAMPLES, say("user", "Thanks")]
    found = trace(
        exchange(history[:2], EXAMPLES[1]["content"]),
        exchange(history, "You are welcome"),
        exchange([say("system", "Summarise."), say("user", json.dumps(history))], summary),
        exchange([SYSTEM, say("user", f"Earlier: {summary}"), say("user", "Is it blue?")], "Yes"),
    )
    (conversation,) = found.transcripts
    assert texts(conversation.conversation)[-4:] == [
        "You are welcome",
        f"Earlier: {summary}",
        "Is it blue?",
        "Yes",
    ]
    assert found.calls[3].request.follows == found.calls[1].id


def test_a_retry_and_a_regenerated_reply_are_calls_but_not_turns():
    opening = [say("user", "Hi")]
    later = [*opening, say("assistant", "Hello"), say("user", "A joke?")]
    failed = exchange(opening, "") | {"status": 429, "response": {"error": {"message": "Slow down"}}}
    found = trace(failed, exchange(opening, "Hello"), exchange(later, "No"), exchange(later, "Knock knock"))
    assert sizes(found) == [4]
    assert (found.calls[0].error, found.calls[0].usage) == ("The server answered 429. Slow down", Usage())
    assert texts(found.transcripts[0].conversation) == ["Hi", "Hello", "A joke?", "Knock knock"]


def test_a_history_that_the_provider_keeps_is_part_of_the_call():
    def stored(text, reply_id, **more):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "OK"}]}
        response = {"id": reply_id, "status": "completed", "output": [item]}
        return {"request": {"model": "gpt-4o", "input": text, **more}, "response": response}

    found = trace(stored("I am Ada", "r1"), stored("Who am I?", "r2", previous_response_id="r1"))
    assert sent(found) == [["I am Ada"], ["I am Ada", "OK", "Who am I?"]]
    assert found.calls[1].request.body["input"] == "Who am I?"


def test_a_moving_cache_breakpoint_does_not_make_a_message_another():
    def turn(role, text, **mark):
        return say(role, [{"type": "text", "text": text, **mark}])

    mark = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
    bodies = (
        [turn("user", "Hi", **mark)],
        [turn("user", "Hi"), turn("assistant", "Yes"), turn("user", "Go", **mark)],
    )
    one, two = trace(*({"model": "claude-x", "system": "Help.", "messages": body} for body in bodies)).calls
    assert two.request.messages.shared_length(one.request.messages) == 2
    assert (two.request.parameters.cache_control, two.request.parameters.cache_lifetime) == (True, "1h")
    assert two.request.body["messages"] == bodies[1]


def test_calls_are_put_in_order_of_time_and_a_repeated_line_counts_once():
    records = [record | {"timestamp": 1.7e9 + at} for at, record in enumerate(interleaved("full", 0, 1)[0])]
    found = read_files([("new.jsonl", lines(*records[2:])), ("old.jsonl", lines(*records[:3]))])
    assert [call.usage.input for call in found.calls] == [100, 101, 102, 103, 104]
    assert found.calls[0].request.place == "old.jsonl, line 1"


def test_a_folder_with_one_request_to_a_file_is_one_log(tmp_path):
    for at, record in enumerate(interleaved("full", 0, 1)[0]):
        (tmp_path / f"{at}.json").write_text(json.dumps(record["request"], indent=2))
    (tmp_path / "README.md").write_text("What the bot sent.")
    found = read_files([tmp_path])
    assert (sizes(found), found.skipped) == ([5], ())
