"""Media: an image, a PDF, a recording or another file, as a part of a message."""

import base64
import hashlib
import io
import warnings
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from playground.core.errors import InputError
from playground.core.extra import Extra

MediaForm = Literal["image", "pdf", "audio", "video", "file"]
MAX_MEDIA_BYTES = 20_000_000
MAX_PIXELS = 64_000_000
MAX_PAGES = 1000
PDF = "application/pdf"
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


@dataclass(frozen=True, slots=True)
class Media:
    """Made with `of` from bytes, or with an `address` that is passed on and never fetched."""

    form: MediaForm
    mime: str = ""
    """Empty if only an address says what it is."""
    data: bytes = field(default=b"", repr=False, compare=False)
    sha256: str = ""
    """Of `data`, in hex. Empty for an address."""
    address: str = ""
    """A URL, or a provider's id for a file that was uploaded to it."""
    name: str = ""
    width: int = 0
    height: int = 0
    pages: int = 0
    """This and the size in pixels are 0 where they are unknown."""
    detail: str = ""
    """OpenAI's setting for how closely an image is read."""
    extra: Extra | None = field(default=None, repr=False, compare=False)
    kind: Literal["media"] = field(default="media", repr=False)

    __pydantic_config__: ClassVar = {"ser_json_bytes": "base64", "val_json_bytes": "base64"}

    @classmethod
    def of(cls, data: bytes, mime: str = "", name: str = "") -> "Media":
        """Measures the bytes, or refuses them for their size. What they are outranks what `mime` says."""
        if len(data) > MAX_MEDIA_BYTES:
            raise _too_large(name, f"is {len(data):,} bytes", MAX_MEDIA_BYTES)
        media = cls(form_of(mime), mime, data, hashlib.sha256(data).hexdigest(), name=name)
        return _as_pdf(media) if data.startswith(b"%PDF-") else _as_image(media)

    @property
    def label(self) -> str:
        """Such as "image: chart.png"."""
        form = "PDF" if self.form == "pdf" else self.form
        return f"{form}: {self.name}" if self.name else form


def form_of(mime: str) -> MediaForm:
    forms: dict[str, MediaForm] = {"image": "image", "audio": "audio", "video": "video"}
    return "pdf" if mime == PDF else forms.get(mime.partition("/")[0], "file")


def _too_large(name: str, size: str, limit: int) -> InputError:
    return InputError(f"{name[:80] or 'This file'} {size} and the limit is {limit:,}. Attach a smaller one.")


def _as_image(media: Media) -> Media:
    """Only the header is read. Bytes that are no image that we can measure are returned as they came."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(media.data), formats=_IMAGE_FORMATS)
    except Image.DecompressionBombError:
        raise _too_large(media.name, "has too many pixels", MAX_PIXELS) from None
    except (OSError, ValueError):
        return media
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(media.name, f"has {image.width * image.height:,} pixels", MAX_PIXELS)
    mime = "image/jpeg" if image.format == "MPO" else Image.MIME[image.format or ""]
    return replace(media, form="image", mime=mime, width=image.width, height=image.height)


def _as_pdf(media: Media) -> Media:
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = len(PdfReader(io.BytesIO(media.data)).pages)
    except Exception:  # pypdf raises many kinds of error for a damaged or locked file.
        pages = 0
    if pages > MAX_PAGES:
        raise _too_large(media.name, f"has {pages:,} pages", MAX_PAGES)
    return replace(media, form="pdf", mime=PDF, pages=pages)


def thumbnail_url(data: bytes, size: tuple[int, int]) -> str:
    """A small copy without metadata, as a data URL. Empty for an image that is damaged past its header."""
    from PIL import Image, ImageOps

    small = io.BytesIO()
    try:
        with Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS) as image:
            image.thumbnail(size)
            ImageOps.exif_transpose(image).convert("RGBA").save(small, "WEBP")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
    return f"data:image/webp;base64,{base64.b64encode(small.getvalue()).decode()}"
