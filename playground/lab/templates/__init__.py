"""Chat templates: how a message list becomes the one text that a model reads."""

from playground.lab.templates.loading import from_server, is_address, load_template
from playground.lab.templates.prompt import Change, Prompt, Stretch
from playground.lab.templates.rendering import render
from playground.lab.templates.template import BUILT_IN, Template, built_in
from playground.lab.templates.tracing import tag, trace

__all__ = [
    "BUILT_IN",
    "Change",
    "Prompt",
    "Stretch",
    "Template",
    "built_in",
    "from_server",
    "is_address",
    "load_template",
    "render",
    "tag",
    "trace",
]
