"""Short ways to state what an import should give."""

import json

import pytest

from playground.core.errors import InputError
from playground.transcripts import read_transcripts


def read(data):
    return read_transcripts(data if isinstance(data, str | bytes) else json.dumps(data))


def conversation(data):
    return read(data).pick().conversation


def said(data):
    return [(message.role, message.text) for message in conversation(data)]


def refusal(data):
    with pytest.raises(InputError) as caught:
        read(data)
    return str(caught.value)


def chat(*texts):
    """Messages in OpenAI Chat shape, taking turns from the user."""
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
