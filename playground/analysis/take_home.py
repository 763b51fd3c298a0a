"""The code that applies a policy in someone's own program, and sends what the app would send."""

import json
from collections.abc import Sequence
from textwrap import indent

from playground.core.message import Message
from playground.core.model import PROVIDERS, Model
from playground.core.note import Note
from playground.core.request import Parameters, Tool
from playground.core.setup import Setup
from playground.families import family_of
from playground.memory import Policy, fact_lines
from playground.memory.masking import KEPT_IN_A_TURN
from playground.wire import unstreamed_body, write_tools

_MESSAGES = """\
messages = [  # your whole conversation, ending with the new message
    {"role": "system", "content": "You are a helpful assistant."},
    {"role": "user", "content": "What did we decide?"},
]"""
_LINE = 80
_IMPORT = "from playground import apply_policy\n"
_SUMMARISER = """\
import os

import httpx
from playground import apply_policy


def summarise(request, reply_limit):
    response = httpx.post(
        {url},
        headers={{"Authorization": "Bearer " + os.environ{key}}},
        json={{"model": {name}, "messages": request, "{limit}": reply_limit}},
        timeout=600,
    )
    choice = response.raise_for_status().json()["choices"][0]
    if choice.get("finish_reason") == "length":
        raise RuntimeError("The summary was cut off. Raise the reply limit.")
    return choice["message"]["content"]

"""


def snippet(
    policy: Policy,
    setup: Setup,
    tools: Sequence[Tool] = (),
    conversation: Sequence[Message] = (),
    notes: Sequence[Note] = (),
) -> str:
    """`conversation` gives the pins, and `notes` the typed facts."""
    model, makes_notes = Model.parse(setup.model), policy.summarises or policy.keeps_facts
    sent = [each for each in conversation if each.enabled and each.role not in setup.roles_off]
    typed = [note.text for note in notes if note.kind == "facts" and note.upto == 0]
    values = {
        "tools": write_tools(tuple(tools)),
        "pinned": [at for at, message in enumerate(sent) if message.pinned],
        "facts": [line for text in typed[-1:] for line in fact_lines(text)],
        "summary_prompt": setup.summary_prompt if makes_notes else "",
    }
    arguments = {"model": _literal(str(model))} | {name: name for name, value in values.items() if value}
    if values["pinned"]:
        arguments["pinned"] = "[at for at in pinned if at < len(messages)]"
    cache = setup.request(()).parameters
    if cache.cache_control:
        arguments["cache"] = _literal(cache.cache_lifetime) if cache.cache_lifetime else "True"
    if makes_notes:
        arguments["summarise"] = "summarise"
    if keeps_notes := makes_notes or model.provider == "anthropic":
        arguments["notes"] = "notes"
    why = "no summary is paid for twice" if makes_notes else "Claude's thinking is kept wherever it is valid"
    others = _other_keys(setup, tuple(tools))
    lines = [
        _summariser(Model.parse(setup.summary_model or setup.model)) if makes_notes else _IMPORT,
        *(f"{name} = {_python(value)}" for name, value in values.items() if value),
        *(["notes = []"] if keeps_notes else []),
        _MESSAGES,
        "",
        "# Before each call:",
        f"result = apply_policy(\n    messages,\n    {_literal(str(policy))},",
        *(f"    {name}={value}," for name, value in arguments.items()),
        ")",
        *([f"notes = result.notes  # so that {why}"] if keeps_notes else []),
        "request = result.request" + (f" | {_python(others)}" if others else ""),
        "print(result.tokens, request)  # send this, and go on adding to your own full list",
    ]
    if setting := built_in(policy, model):
        lines += ["", "# The provider has a similar setting. It trims in its own way, so its figures differ:"]
        lines.append(indent("\n".join(f"{name}={_python(value)}," for name, value in setting.items()), "# "))
    return "\n".join(lines) + "\n"


def built_in(policy: Policy, model: Model) -> dict[str, object]:
    """The arguments to the provider's SDK that come closest to a policy; empty if it has none."""
    if model.provider == "anthropic" and (policy.mask or policy.preset.clears):
        edit = {
            "type": "clear_tool_uses_20250919",
            "keep": {"type": "tool_uses", "value": policy.keep or KEPT_IN_A_TURN},
            "trigger": policy.budget and {"type": "input_tokens", "value": policy.budget},
            "exclude_tools": policy.spare and policy.spare.split("+"),
            "clear_tool_inputs": policy.preset.clears,
        }
        edits = [{name: value for name, value in edit.items() if value}]
        return {"betas": ["context-management-2025-06-27"], "context_management": {"edits": edits}}
    if not (policy.summarises and policy.budget and (least := family_of(model).least_compaction)):
        return {}
    size = max(least, policy.budget)
    if model.provider == "anthropic":
        edit = {"type": "compact_20260112", "trigger": {"type": "input_tokens", "value": size}}
        return {"betas": ["compact-2026-01-12"], "context_management": {"edits": [edit]}}
    if model.provider == "openai-responses":
        return {"context_management": [{"type": "compaction", "compact_threshold": size}]}
    return {}


def _other_keys(setup: Setup, tools: tuple[Tool, ...]) -> dict[str, object]:
    """The reply limit, temperature and so on, in the protocol's own words."""
    asked = [Message.of("user", "Hello")]
    cache = setup.request(()).parameters
    cached = Parameters(cache_control=cache.cache_control, cache_lifetime=cache.cache_lifetime)
    bare = unstreamed_body(
        setup.with_parameters(cached if cache.cache_control else Parameters()).request(asked, tools)
    )
    own = unstreamed_body(setup.request(asked, tools))
    return {key: value for key, value in own.items() if bare.get(key) != value}


def _summariser(model: Model) -> str:
    provider = PROVIDERS[model.provider]
    # Every provider here also serves Chat Completions, Gemini under a path of its own.
    url = provider.base_url + ("/openai" if model.protocol == "gemini" else "") + "/chat/completions"
    variable = provider.key_variable
    return _SUMMARISER.format(
        name=_literal(model.name),
        url=_literal(url),
        key=f'["{variable}"]' if provider.needs_key else f'.get("{variable}", "none")',
        limit="max_completion_tokens" if model.provider.startswith("openai") else "max_tokens",
    )


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _python(value: object) -> str:
    if isinstance(value, list) and len(repr(value)) > _LINE:
        return "[\n" + "".join(f"    {each!r},\n" for each in value) + "]"
    return repr(value)
