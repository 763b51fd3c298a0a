"""The tokens of an image or a file, by its provider's formula."""

import io
import threading
from bisect import bisect_right
from contextlib import suppress
from math import ceil, floor, sqrt

from cachetools import LRUCache, cached

from playground.core.errors import Notice
from playground.core.media import Media
from playground.families import MediaCounting
from playground.tokens.vocabulary import count

ASSUMED_SIDE = 1024
"""Pixels, for an image whose size is unknown."""
SAMPLED_PAGES = 8
LARGEST_PAGE = 300_000
"""Bytes of drawing instructions. pypdf takes about a second to find the text in that many."""
REMEMBERED_FILES = 1024


def image_tokens(media: Media, rules: MediaCounting) -> int:
    width, height = media.width or ASSUMED_SIDE, media.height or ASSUMED_SIDE
    match rules.scheme:
        case "tiles":
            units = 0 if media.detail == "low" else _tiles(width, height)
        case "patches":
            units = _patches(width, height, rules.patch, *_patch_limits(media.detail, rules))
        case "crops":
            units = _crops(width, height)
        case "grid":
            units = _grid(width, height, rules.most)
    return rules.base + ceil(round(rules.per_unit * units, 6))


def _tiles(width: int, height: int) -> int:
    """Shrunk to fit 2,048 pixels, then to a short side of 768, and covered with tiles of 512."""
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    return ceil(max(1, round(width * scale)) / 512) * ceil(max(1, round(height * scale)) / 512)


def _patch_limits(detail: str, rules: MediaCounting) -> tuple[int, int]:
    """The longest side and the most patches. Only a model that has the detail `original` heeds any."""
    if rules.original:
        asked = rules.detail if detail in ("", "auto") else detail
        if asked in ("original", "low"):
            return (rules.original[0], rules.original[1]) if asked == "original" else (512, rules.most)
    return rules.longest, rules.most


def _patches(width: int, height: int, patch: int, longest: int, most: int) -> int:
    """Shrunk, keeping its shape, to the largest size that is within both limits."""
    long, short = max(width, height), min(width, height)

    def at(side: int) -> int:
        return ceil(side / patch) * ceil(max(1, round(short * side / long)) / patch)

    return at(bisect_right(range(1, min(long, longest) + 1), most, key=at))


def _crops(width: int, height: int) -> int:
    """The crops that a large image is read in, besides the whole."""
    side = min(768, max(256, min(width, height) * 2 // 3))
    return ceil(width / side) * ceil(height / side) if max(width, height) > 384 else 0


def _grid(width: int, height: int, most: int) -> int:
    """Enlarged or shrunk to the largest grid of its shape."""
    across, down = (max(1, floor(sqrt(most * ratio))) for ratio in (width / height, height / width))
    return min(most, across * down)


def text_tokens(media: Media) -> int:
    """Of the text in a PDF or a text file, in `o200k_base`."""
    if media.form != "pdf":
        return count(media.data.decode(errors="replace")) if _is_text(media) else 0
    if not (media.data and media.pages):
        return 0
    return _sampled(media)


@cached(LRUCache(REMEMBERED_FILES), key=lambda pdf: pdf.sha256, lock=threading.Lock())
def _sampled(pdf: Media) -> int:
    """A long PDF is judged by evenly spaced pages, since reading each would hold up every preview."""
    from pypdf import PdfReader

    sampled, found = min(pdf.pages, SAMPLED_PAGES), []
    pages = PdfReader(io.BytesIO(pdf.data)).pages
    for number in range(sampled):
        with suppress(Exception):  # pypdf raises many kinds of error for a damaged page.
            page = pages[(2 * number + 1) * pdf.pages // (2 * sampled)]
            if (contents := page.get_contents()) is None or len(contents.get_data()) <= LARGEST_PAGE:
                found.append(count(page.extract_text()))
    return round(sum(found) * pdf.pages / len(found)) if found else 0


def _is_text(media: Media) -> bool:
    return bool(media.data) and (media.mime.startswith("text/") or media.mime == "application/json")


def caveat_for(media: Media, rules: MediaCounting) -> Notice | None:
    if media.form in ("audio", "video"):
        return Notice(f"{media.form.capitalize()} is not counted.", "uncounted")
    if media.form == "file":
        return (
            None
            if _is_text(media)
            else Notice("A file that is not text, an image or a PDF is not counted.", "uncounted")
        )
    if media.form == "pdf" and not media.pages:
        which = "given by address" if media.address else "that cannot be read"
        return Notice(f"A PDF {which} is counted as one blank page.", "uncounted")
    if media.form == "image" and not media.width:
        which = "given by address is never fetched, so it" if media.address else "of unknown size"
        return Notice(f"An image {which} is counted as {ASSUMED_SIDE:,} pixels square.", "estimate")
    if not rules.known:
        return Notice(
            "This model's formula for images and PDFs is unknown, so a common one is used.", "estimate"
        )
    return None
