"""The code that applies a policy in someone's own program, for the app to show."""

import json

from playground.core.model import PROVIDERS, Model
from playground.memory.parsing import parse_policy

_MESSAGES = """\
messages = [  # your whole conversation, ending with the new message
    {"role": "system", "content": "You are a helpful assistant."},
    {"role": "user", "content": "What did we decide?"},
]
"""
_PLAIN = """\
from playground import apply_policy

{messages}result = apply_policy(messages, {policy}, model={model})
print(result.tokens, result.messages)  # send result.messages; keep all of messages
"""
_WITH_NOTES = """\
import os

import httpx
from playground import apply_policy


def summarise(request, reply_limit):
    response = httpx.post(
        {url},
        headers={{"Authorization": "Bearer " + os.environ{key}}},
        json={{"model": {name}, "messages": request, "{limit}": reply_limit}},
        timeout=120,
    )
    return response.raise_for_status().json()["choices"][0]["message"]["content"]


{messages}notes = []
result = apply_policy(
    messages, {policy}, model={model}, summarise=summarise, notes=notes
)
notes = result.notes  # pass these next turn, so that nothing is paid for twice
print(result.tokens, result.messages)  # send result.messages; keep all of messages
"""


def snippet(policy: str, model: str) -> str:
    chosen, target = parse_policy(policy), Model.parse(model)
    provider = PROVIDERS[target.provider]
    # Every provider here also serves Chat Completions, Gemini under a path of its own.
    url = provider.base_url + ("/openai" if target.protocol == "gemini" else "") + "/chat/completions"
    return (_WITH_NOTES if chosen.summarises or chosen.keeps_facts else _PLAIN).format(
        messages=_MESSAGES,
        policy=_literal(str(chosen)),
        model=_literal(str(target)),
        name=_literal(target.name),
        url=_literal(url),
        key=f'["{provider.key_variable}"]'
        if provider.needs_key
        else f'.get("{provider.key_variable}", "none")',
        limit="max_completion_tokens" if target.provider.startswith("openai") else "max_tokens",
    )


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
