"""Our own export, which also keeps each conversation's setup, Notes and documents."""

from functools import partial
from typing import Any

from playground import store
from playground.core.errors import InputError
from playground.text.loose_json import a_list
from playground.tools import offered
from playground.transcripts.transcript import Candidate, Transcript

NAME = "playground-export"
LABEL = "Context Playground export"


def entries(parsed: Any) -> list[Candidate] | None:
    if not store.is_export(parsed):
        return None
    header = {"format": parsed["format"], "version": parsed.get("version"), "conversations": []}
    store.read_export(header)  # A newer version is refused once, not once for each conversation.
    header["media"] = parsed.get("media", {})
    conversations = a_list(parsed.get("conversations"), '"conversations"')
    if not conversations:
        raise InputError("This export holds no conversations.")
    return [Candidate(NAME, partial(_transcript, header, raw, at)) for at, raw in enumerate(conversations)]


def _transcript(header: dict[str, Any], raw: object, position: int) -> Transcript:
    try:
        (exported,) = store.read_export(header | {"conversations": [raw]})
    except InputError as error:
        raise InputError(str(error).replace("conversations[0]", f"conversations[{position}]")) from None
    setup = exported.setup
    return Transcript(
        exported.title,
        exported.conversation,
        offered(setup, bool(exported.documents)),
        setup.model,
        setup,
        tuple(exported.notes),
        tuple(exported.documents),
    )
