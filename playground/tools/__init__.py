"""Tools that a model can call, and documents that a conversation can search."""

from playground.tools.builtin import BUILTIN, Builtin
from playground.tools.calling import (
    Search,
    can_run,
    define_tool,
    offered,
    run_tool,
    schema_faults,
    unanswered,
)
from playground.tools.documents import (
    MAX_DOCUMENT_BYTES,
    attach,
    citations,
    find_passages,
    passages_of,
    read_document,
    sample_documents,
)

__all__ = [
    "BUILTIN",
    "MAX_DOCUMENT_BYTES",
    "Builtin",
    "Search",
    "attach",
    "can_run",
    "citations",
    "define_tool",
    "find_passages",
    "offered",
    "passages_of",
    "read_document",
    "run_tool",
    "sample_documents",
    "schema_faults",
    "unanswered",
]
