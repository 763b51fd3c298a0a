"""An HTTP Archive, as browsers and proxies save it. Headers and addresses, which hold keys, are not kept."""

import base64
import zlib
from typing import Any

from playground import wire
from playground.core.errors import InputError
from playground.text.loose_json import Json, as_list, as_object, first, label, number
from playground.transcripts.formats.requests import read_exchange
from playground.transcripts.limits import MAX_REPLY_BYTES
from playground.transcripts.logs.bodies import holds_messages
from playground.transcripts.logs.log import Place, Reader

_GZIP = b"\x1f\x8b"


class Har(Reader):
    NAME = "har"
    LABEL = "HAR file"

    @staticmethod
    def recognises(record: Json) -> bool:
        return isinstance(record.get("log"), dict) and isinstance(record["log"].get("entries"), list)

    def add(self, record: Json, place: Place) -> None:
        entries = as_list(first(record, "log/entries"))
        for at, entry in enumerate(entries, 1):
            with self.log.skipping(spot := place.within(f"entry {at:,}" if len(entries) > 1 else "")):
                self._add_entry(entry, spot)

    def _add_entry(self, entry: Any, place: Place) -> None:
        """Most of an archive is other traffic, which is passed over in silence."""
        path = label(entry, "request/url").partition("?")[0]
        body = as_object(first(entry, "request/postData/text"))
        is_chat = wire.protocol_at(path) and not path.rstrip("/").endswith("/messages")
        if not holds_messages(body):
            if is_chat and label(entry, "request/method").upper() == "POST":
                raise InputError("Its request has no body, or one that cannot be read.")
            return
        if not (wire.protocol_at(path) or "model" in body):  # A web page talking to its own server.
            return
        response: Any = None
        with self.log.skipping(place.within("the reply")):
            response = _content(as_object(first(entry, "response/content")))
        milliseconds = number(first(entry, "time"))
        record = {
            "request": body,
            "response": response,
            "path": path,
            "status": first(entry, "response/status"),
            "error": None if response else _failure(entry),
            "timestamp": first(entry, "startedDateTime"),
            "seconds": milliseconds and milliseconds / 1000,
        }
        read_exchange(record, place, self.log)


def _failure(entry: Any) -> str:
    """Browsers give a request that got no answer the status 0, and Chrome says why."""
    unanswered = first(entry, "response/status") in (0, -1)
    return label(entry, "response/_error") or ("No answer came." if unanswered else "")


def _content(content: Json) -> Any:
    """Some recorders keep the compressed bytes, as a list of chunks."""
    text = content.get("text")
    if content.get("encoding") != "base64" or not isinstance(text, str):
        return text
    try:
        data = b"".join(base64.b64decode(chunk) for chunk in as_list(text) or [text])
        if data.startswith(_GZIP):
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_REPLY_BYTES)
        return data.decode()
    except (ValueError, TypeError, zlib.error):
        raise InputError("It is damaged, or compressed with something other than gzip.") from None
