"""Transcripts in and out: whatever people have of a conversation, to a Conversation and back."""

from playground.transcripts import sheet
from playground.transcripts.decoding import broken_json, json_value
from playground.transcripts.formats import LABELS
from playground.transcripts.limits import LIMITS, check_file_size, is_zip
from playground.transcripts.logs.messages import from_langchain
from playground.transcripts.reading import read_files, read_requests, read_transcripts
from playground.transcripts.sources import Source
from playground.transcripts.tool_lists import read_tool_list
from playground.transcripts.transcript import Imported, Transcript
from playground.transcripts.writing import write_json, write_jsonl, write_markdown

__all__ = [
    "LABELS",
    "LIMITS",
    "Imported",
    "Source",
    "Transcript",
    "broken_json",
    "check_file_size",
    "from_langchain",
    "is_zip",
    "json_value",
    "read_files",
    "read_requests",
    "read_tool_list",
    "read_transcripts",
    "sheet",
    "write_json",
    "write_jsonl",
    "write_markdown",
]
