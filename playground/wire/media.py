"""Media in a request body: read from any protocol's shape, and sent only where it will be taken."""

import base64
import re
from dataclasses import replace

from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.media import Media, MediaForm
from playground.core.message import Attachment, Role
from playground.core.model import Model, ProtocolName
from playground.families import family_of
from playground.text.loose_json import Fields
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.extras import leftover

URL_SAFE = "url-safe"
_DATA_URL = re.compile(r"data:([^;,]{0,100})[^,]{0,200};base64,", re.IGNORECASE)
_PUBLIC = re.compile(r"https?://(?!generativelanguage\.googleapis\.com/)", re.IGNORECASE)
_HOLDERS = ("image_url", "video_url", "input_audio", "file", "source")
_LOCATIONS = ("url", "image_url", "file_url", "file_id", "file_data", "data")
_ABOUT = ("type", "filename", "detail", "media_type", "format")
_IMAGE_TYPES = ("", "image/png", "image/jpeg", "image/gif", "image/webp")
_LONGEST_SIDE = {"anthropic": 8000}
_CARRIED: dict[ProtocolName, tuple[MediaForm, ...]] = {
    "openai-chat": ("image", "pdf", "audio", "video"),
    "openai-responses": ("image", "pdf", "file"),
    "anthropic": ("image", "pdf"),
    "gemini": ("image", "pdf", "audio", "video", "file"),
}


def read_media(part: Fields, kind: str, protocol: ProtocolName) -> Media | Attachment:
    """A content part of OpenAI's or Anthropic's. `kind` is image, audio, video, file or document."""
    holder = next((name for name in _HOLDERS if isinstance(part.get(name), dict)), "")
    inner = part.child(holder) if holder else part
    key = next((name for name in _LOCATIONS if isinstance(inner.get(name), str) and inner.get(name)), "")
    name, where = inner.text("filename") or part.text("title"), inner.text(key) if key else ""
    mime = f"audio/{inner.text('format')}" if inner.text("format") else inner.text("media_type")
    forms: dict[str, MediaForm] = {"image": "image", "audio": "audio", "video": "video", "document": "pdf"}
    form = forms.get(kind, "pdf" if (name or where).lower().endswith(".pdf") else "file")
    if opening := _DATA_URL.match(where):
        found = from_base64(where[opening.end() :], opening[1], name, part.place)
    elif key.endswith("data") and not is_url(where):
        found = from_base64(where, mime, name, part.place)
    elif key == "file_id" or is_url(where):
        found = Media(form, address=where, name=name)
    else:
        found = None
    if found is None:  # Logs often cut the bytes short, or leave a path in their place.
        return Attachment(kind, name)
    inside = f"{holder}." if holder else ""
    known = " ".join(("type title", *(inside + name for name in (*_LOCATIONS, *_ABOUT))))
    extra = leftover(protocol, part, known) or Extra(protocol)
    return replace(found, detail=inner.word("detail"), extra=extra)


def from_base64(text: str, mime: str, name: str, place: str) -> Media | None:
    """None if it is not base64, in either alphabet."""
    text = "".join(text.split()).rstrip("=")
    try:
        data = base64.b64decode(text + "=" * (-len(text) % 4), altchars=_alphabet(text), validate=True)
    except ValueError:
        return None
    try:
        return Media.of(data, mime, name) if data else None
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _alphabet(text: str) -> bytes | None:
    return b"-_" if "-" in text or "_" in text else None


def is_url(address: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9]{1,9}://", address, re.IGNORECASE))


def as_base64(media: Media) -> str:
    url_safe = media.extra is not None and URL_SAFE in media.extra.spelling
    return base64.b64encode(media.data, b"-_" if url_safe else None).decode()


def as_url(media: Media) -> str:
    return media.address or f"data:{media.mime or 'application/octet-stream'};base64,{as_base64(media)}"


def file_name(media: Media) -> str:
    """OpenAI refuses a file without one."""
    return media.name or ("file.pdf" if media.form == "pdf" else "file")


def sendable(media: Media, role: Role, model: Model, changes: Adjustments) -> Media | Attachment:
    """The media itself, or a placeholder where the model or its protocol would refuse it."""
    family, protocol = family_of(model), model.protocol
    native = media.extra is not None and media.extra.protocol == protocol
    unread = family.maker != "other" and media.form not in (*family.media, "file")
    if native and (media.form not in ("image", "pdf") or not unread):
        obstacle = None
    elif unread or media.form not in _CARRIED[protocol]:
        obstacle = Adjustment.MEDIA_UNREAD
    elif role not in ("user", "tool") and (protocol, role) != ("gemini", "assistant"):
        obstacle = Adjustment.MEDIA_ROLE
    elif media.address and not (
        _PUBLIC.match(media.address) and (protocol != "openai-chat" or media.form in ("image", "video"))
    ):
        obstacle = Adjustment.MEDIA_ADDRESS
    else:
        obstacle = None
    if obstacle:
        changes.note(obstacle, media.form.replace("pdf", "PDF"))
        return Attachment(media.form, media.name)
    if media.form == "image" and protocol != "gemini" and media.mime not in _IMAGE_TYPES:
        changes.note(Adjustment.IMAGE_TYPE, media.mime[:40])
    if (longest := _LONGEST_SIDE.get(family.maker)) and max(media.width, media.height) > longest:
        changes.note(Adjustment.IMAGE_SIZE, f"{longest:,}")
    if media.detail not in ("", "auto") and not protocol.startswith("openai"):
        changes.note(Adjustment.KEY_DROPPED, "detail")
    return media
