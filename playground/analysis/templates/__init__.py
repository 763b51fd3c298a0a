"""Chat templates: how a message list becomes the one text that a model reads."""

from playground.analysis.templates.layout import Prompt, Segment, TemplateChange, tag, trace
from playground.analysis.templates.loading import from_server, is_address, load_template
from playground.analysis.templates.rendering import render
from playground.analysis.templates.template import BUILT_IN, Template, built_in

__all__ = [
    "BUILT_IN",
    "Prompt",
    "Segment",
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
