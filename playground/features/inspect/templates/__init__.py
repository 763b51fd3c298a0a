"""Chat templates: how a message list becomes the one text that a model reads."""

from playground.features.inspect.templates.loading import from_server, is_address, load_template
from playground.features.inspect.templates.prompt import Prompt, Stretch, TemplateChange
from playground.features.inspect.templates.rendering import render
from playground.features.inspect.templates.template import BUILT_IN, Template, built_in
from playground.features.inspect.templates.tracing import tag, trace

__all__ = [
    "BUILT_IN",
    "Prompt",
    "Stretch",
    "Template",
    "TemplateChange",
    "built_in",
    "from_server",
    "is_address",
    "load_template",
    "render",
    "tag",
    "trace",
]
