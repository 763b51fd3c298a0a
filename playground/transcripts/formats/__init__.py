"""Every format that can be imported. The first in its list that recognises the input reads it."""

from playground.transcripts.formats import (
    chatgpt,
    claude,
    curl,
    export,
    markdown,
    open_webui,
    request,
    sharegpt,
    table,
    typed,
)
from playground.transcripts.records import FINE_TUNING, json_text

JSON_FORMATS = (
    chatgpt.FORMAT,
    claude.FORMAT,
    open_webui.FORMAT,
    sharegpt.FORMAT,
    *request.FORMATS,
)

TEXT_FORMATS = (
    curl.FORMAT,
    markdown.FORMAT,
    typed.FORMAT,
    json_text(JSON_FORMATS, export.entries),
    table.FORMAT,
)

LABELS = {
    FINE_TUNING: "Fine-tuning JSONL",
    export.NAME: export.LABEL,
    **{each.name: each.label for each in JSON_FORMATS},
    **{each.name: each.label for each in TEXT_FORMATS},
}
