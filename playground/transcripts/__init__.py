"""Transcripts in and out: whatever people have of a conversation, to a Conversation and back."""

from playground.transcripts import formats, sheet
from playground.transcripts.decoding import broken_json, json_value
from playground.transcripts.limits import LIMITS, check_file_size, is_zip
from playground.transcripts.logs.formats import READERS
from playground.transcripts.logs.messages import from_langchain
from playground.transcripts.reading import read_files, read_trace, read_transcripts, trace_of
from playground.transcripts.recorded import as_transcript
from playground.transcripts.sources import Source
from playground.transcripts.tool_lists import read_tool_list
from playground.transcripts.transcript import Imported, Transcript
from playground.transcripts.writing import write_json, write_jsonl, write_markdown

LABELS = formats.LABELS | {reader.NAME: reader.LABEL for reader in READERS}
"""What to call an `Imported.format` or a `Trace.format` on screen."""

__all__ = [
    "LABELS",
    "LIMITS",
    "Imported",
    "Source",
    "Transcript",
    "as_transcript",
    "broken_json",
    "check_file_size",
    "from_langchain",
    "is_zip",
    "json_value",
    "read_files",
    "read_tool_list",
    "read_trace",
    "read_transcripts",
    "sheet",
    "trace_of",
    "write_json",
    "write_jsonl",
    "write_markdown",
]
