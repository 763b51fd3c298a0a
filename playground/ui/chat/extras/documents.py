"""The Documents tab: files to search, how they are searched, and a rules file."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import MAX_MESSAGE_CHARACTERS
from playground.store import Chat
from playground.text.wording import counted
from playground.tools import MAX_DOCUMENT_BYTES, attach, passages_of, read_document, sample_documents
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound_setup, take_upload, upload_key

_MEGABYTES = MAX_DOCUMENT_BYTES // 10**6


def draw_documents(chat: Chat) -> None:
    st.caption("Only the chunks that match a question are sent, and the reply cites them.")
    st.file_uploader(
        "Text, Markdown or PDF files",
        accept_multiple_files=True,
        max_upload_size=_MEGABYTES,
        key=upload_key("documents"),
        on_change=notices.show_errors(_add_uploads),
        args=(chat,),
    )
    if not set(sample_documents()) <= set(chat.documents):
        st.button(
            "Add the sample shop's help pages",
            on_click=notices.show_errors(_add),
            args=(chat, sample_documents()),
        )
    with st.container(gap=None):
        seen = Counter[str]()  # A lesson or a backup may bring two of one name.
        for document in chat.documents:
            seen[document.name] += 1
            chunks = len(passages_of(document, chat.setup.documents.chunk_tokens))
            line = f"{document.name} · {counted(chunks, 'chunk')}"
            key = f"remove-document-{seen[document.name]}-{document.name}"
            _draw_row(line, key, partial(_remove, chat, document))
    if chat.documents:
        _draw_search(chat)
    _draw_rules(chat)


def _draw_search(chat: Chat) -> None:
    setup = chat.setup.documents
    st.radio(
        "Search",
        (False, True),
        format_func=lambda as_tool: "When the model asks" if as_tool else "On every turn",
        captions=("Before each call.", "As a tool: an extra call, but only if needed."),
        horizontal=True,
        **bound_setup(chat, "documents.as_tool"),
    )
    numbers = (
        ("Chunk size, in tokens", "chunk_tokens", 20, 4_000, 20),
        ("Chunks to send", "chunks", 1, 50, 1),
        ("Token budget", "budget", 50, 100_000, 50),
    )
    for column, (label, field, least, most, step) in zip(st.columns(3), numbers, strict=True):
        now = getattr(setup, field)  # An imported conversation may hold a value outside the usual range.
        column.number_input(
            label, min(least, now), max(most, now), step=step, **bound_setup(chat, f"documents.{field}")
        )
    if setup.budget < setup.chunk_tokens + 40:
        notices.show("A full chunk will not fit this budget. Raise it, or lower the chunk size.", "warning")


def _draw_rules(chat: Chat) -> None:
    setup = chat.setup.documents
    if not setup.rules:
        st.file_uploader(
            "A rules file, such as AGENTS.md, to send whole as system text with every call",
            max_upload_size=_MEGABYTES,
            key=upload_key("rules"),
            on_change=notices.show_errors(_upload_rules),
            args=(chat,),
        )
    else:
        line = f"Rules file: {setup.rules_name or 'unnamed'}, sent with every call"
        _draw_row(line, "remove-rules", partial(_set_rules, chat, Document("", "")))


def _draw_row(line: str, key: str, remove: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(line, width="stretch")
        st.button("Remove", key=key, type="tertiary", on_click=notices.show_errors(remove))


def _remove(chat: Chat, document: Document) -> None:
    chat.set_documents(tuple(other for other in chat.documents if other != document))


def _add_uploads(chat: Chat) -> None:
    read: dict[str, Document] = {}
    for file in take_upload("documents"):
        try:
            document = read_document(file.name, file.getvalue())
            if read.setdefault(document.name, document) != document:
                raise InputError(f"Two files are called {document.name}. Rename one, and upload it again.")
        except InputError as error:
            notices.later(str(error), "error")
    _add(chat, read.values())


def _add(chat: Chat, new: Iterable[Document]) -> None:
    documents = tuple(chat.documents)
    for document in new:
        try:
            before, documents = documents, attach(documents, document)
        except InputError as error:
            notices.later(str(error), "error")
            continue
        if len(before) == len(documents) and document not in before:
            notices.later(f"{document.name} replaced the document of the same name.")
    chat.set_documents(documents)


def _upload_rules(chat: Chat) -> None:
    if file := take_upload("rules"):
        rules = read_document(file.name, file.getvalue())
        if len(rules.text) > MAX_MESSAGE_CHARACTERS:
            raise InputError(
                f"{rules.name} is over {MAX_MESSAGE_CHARACTERS:,} characters, too long to send whole. "
                "Add it as a document instead."
            )
        _set_rules(chat, rules)


def _set_rules(chat: Chat, rules: Document) -> None:
    documents = replace(chat.setup.documents, rules_name=rules.name, rules=rules.text)
    chat.configure(replace(chat.setup, documents=documents))
