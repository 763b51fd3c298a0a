"""Transcripts in and out: whatever people have of a conversation, to a Conversation and back."""

from playground.lab.transcripts import sheet
from playground.lab.transcripts.decoding import broken_json, json_value
from playground.lab.transcripts.formats import LABELS
from playground.lab.transcripts.limits import LIMITS, check_file_size, is_zip
from playground.lab.transcripts.reading import read_transcripts
from playground.lab.transcripts.transcript import Imported, Transcript
from playground.lab.transcripts.writing import write_json, write_jsonl, write_markdown

__all__ = [
    "LABELS",
    "LIMITS",
    "Imported",
    "Transcript",
    "broken_json",
    "check_file_size",
    "is_zip",
    "json_value",
    "read_transcripts",
    "sheet",
    "write_json",
    "write_jsonl",
    "write_markdown",
]
