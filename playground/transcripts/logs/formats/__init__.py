"""Every log format. The first in the list that recognises one of a file's opening records reads it."""

from playground.transcripts.logs.formats.atif import Atif
from playground.transcripts.logs.formats.claude_code import ClaudeCode
from playground.transcripts.logs.formats.codex import Codex
from playground.transcripts.logs.formats.har import Har
from playground.transcripts.logs.formats.langfuse import Langfuse
from playground.transcripts.logs.formats.otlp import Otlp
from playground.transcripts.logs.formats.requests import Requests
from playground.transcripts.logs.formats.runs import Runs
from playground.transcripts.logs.log import Reader

READERS: tuple[type[Reader], ...] = (ClaudeCode, Codex, Atif, Har, Otlp, Langfuse, Runs, Requests)
