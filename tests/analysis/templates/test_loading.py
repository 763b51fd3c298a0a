"""Other people's templates: loaded from files, confined, and watched like our own."""

import json

import pytest

from playground.analysis.templates import load_template, render, sandbox
from playground.core.errors import InputError
from tests.talk import assistant, calls, result, system, user

EACH = "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{{ eos_token }}{% endfor %}"


def rendered(tmp_path, source, *messages):
    (tmp_path / "own.jinja").write_text(source, encoding="utf-8")
    return render(load_template(str(tmp_path / "own.jinja")), messages or [user("Hi")])


@pytest.mark.parametrize(
    "files",
    [
        {"tokenizer_config.json": {"chat_template": EACH, "eos_token": "</s>"}},
        {
            "tokenizer_config.json": {
                "chat_template": [{"name": "default", "template": EACH}],
                "eos_token": "</s>",
            }
        },
        {"tokenizer_config.json": {"eos_token": {"content": "</s>"}}, "chat_template.jinja": EACH},
    ],
)
def test_a_folder_is_read_in_each_layout(tmp_path, files):
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8-sig")
    assert render(load_template(str(tmp_path)), [user("Hi")]).text == "<|user|>Hi</s>"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("tokenizer_config.json", b"{}", "has no chat template"),
        ("tokenizer_config.json", b"{", "not valid JSON"),
        ("chat_template.jinja", b"\xff\xfe", "not UTF-8"),
        ("chat_template.jinja", b"x" * 200_001, "over 200,000 characters"),
    ],
    ids=range(4),
)
def test_a_bad_folder_gets_a_clear_error(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=words):
        load_template(str(tmp_path))


@pytest.mark.parametrize("name", ["", "llama", "/no/such/folder"])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(InputError, match="chatml, llama3"):
        load_template(name)


def test_a_built_in_name_may_be_typed_in_any_case():
    assert load_template(" ChatML ").name == "chatml"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "time limit"),
        ("{{ 9 ** (9 ** 99) }}", "time limit"),
        ("{% for a in range(10 ** 12) %}{% endfor %}", "too large"),
        ("{% for a in range(99999) %}{{ 'x' * 9999 }}{% endfor %}", "more text"),
        ("{{ messages[0].content * 10 ** 11 }}", "memory limit"),
        (
            "{% set n = namespace(s='x') %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
            "memory limit",
        ),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "without end"),
        ("{{ ''.__class__ }}", "Python internals"),
        ("{{ raise_exception | attr('__globals__') }}", "Python internals"),
        ("{{ '{0.__class__}'.format(messages) }}", "Python internals"),
        ("{% for %}", "not valid Jinja"),
    ],
)
def test_a_template_that_breaks_a_limit_is_refused(tmp_path, monkeypatch, source, words):
    # Only the limit under test may be the first one reached, however slow the machine.
    monkeypatch.setattr(sandbox, "CPU_SECONDS", 0.3 if words == "time limit" else 30)
    with pytest.raises(InputError, match=words):
        rendered(tmp_path, source)


def test_a_template_cannot_include_a_file(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    prompt = rendered(tmp_path, f"{{% include {str(tmp_path / 'other.txt')!r} %}}")
    assert (prompt.text, "failed" in prompt.refusal) == ("", True)


def test_an_unknown_templates_changes_are_observed(tmp_path):
    source = (
        "<|system|>You are a cheerful parrot.<|end|>"
        "{% for m in messages if m.role != 'system' %}{% generation %}"
        "<|{{ m.role }}|>{{ m.content.split('###')[0] }}<|end|>{% endgeneration %}{% endfor %}"
        "<|system|>{{ messages[0].content }}<|end|>"
    )
    prompt = rendered(tmp_path, source, system("S"), user("Kept ### cut"), assistant("A"), user("V"))
    assert [change.text for change in prompt.changes] == [
        "Part of message 2 is lost: the model never reads it.",
        "Text that nobody sent: “You are a cheerful parrot.”",
        "The text of message 1 is moved after later messages.",
    ]


def test_messages_are_placed_even_if_the_template_looks_inside_them(tmp_path):
    source = "{% for m in messages %}{{ '(command) ' if m.content[0] == '/' }}{{ m.content }}</s>{% endfor %}"
    prompt = rendered(tmp_path, source, user("/help"), assistant("Yes"), user("Yes"))
    assert [prompt.text[slice(*extent)] for extent in prompt.extents.values()] == [
        "(command) /help</s>",
        "Yes</s>",
        "Yes</s>",
    ]


def test_a_template_that_wants_arguments_as_json_gets_them(tmp_path):
    source = "{{ 'calls ' + messages[1].tool_calls[0].function.arguments }}"
    assert rendered(tmp_path, source, user("U"), calls("a"), result("a")).text == 'calls {"city": "Oslo"}'


def test_a_template_that_cannot_be_traced_is_not_said_to_change_nothing(tmp_path):
    source = "{{ raise_exception('Too long') if messages[0].content | length > 5 else messages[0].content }}"
    prompt = rendered(tmp_path, source)
    assert (prompt.text, [change.kind for change in prompt.changes]) == ("Hi", ["unknown"])
