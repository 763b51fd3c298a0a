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
from playground.transcripts.formats.atif import Atif
from playground.transcripts.formats.claude_code import ClaudeCode
from playground.transcripts.formats.codex import Codex
from playground.transcripts.formats.gemini_cli import GeminiCli
from playground.transcripts.formats.har import Har
from playground.transcripts.formats.langfuse import Langfuse
from playground.transcripts.formats.opencode import Opencode
from playground.transcripts.formats.otlp import Otlp
from playground.transcripts.formats.pi import Pi
from playground.transcripts.formats.requests import Requests
from playground.transcripts.formats.runs import Runs
from playground.transcripts.logs.log import Reader
from playground.transcripts.records import FINE_TUNING, json_text

GENERAL_LOGS: tuple[type[Reader], ...] = (Runs, Requests)
LOG_FORMATS: tuple[type[Reader], ...] = (
    ClaudeCode,
    Codex,
    Opencode,
    GeminiCli,
    Pi,
    Atif,
    Har,
    Otlp,
    Langfuse,
    *GENERAL_LOGS,
)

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
    **{each.NAME: each.LABEL for each in LOG_FORMATS},
    **{each.name: each.label for each in JSON_FORMATS},
    **{each.name: each.label for each in TEXT_FORMATS},
}
"""What to call an `Imported.format` on screen."""
