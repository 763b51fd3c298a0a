"""An input's images, as a file names them and as a saved file holds them."""

import base64
import re
from collections.abc import Callable, Iterable

from playground.core.errors import InputError
from playground.core.media import Media

MAX_IMAGES = 20
MAX_IMAGE_BYTES = 40_000_000
"""Of all an experiment's inputs together."""

Beside = Callable[[str], bytes]
"""Reads a file that an experiment names."""

_DATA_URL = re.compile(r"data:[^,]{0,200};base64,", re.IGNORECASE)


def read_image(data: bytes, name: str = "", called: str = "It") -> Media:
    image = Media.of(data, name=name)
    if not image.width:
        raise InputError(f"{called} is not a PNG, JPEG, GIF or WebP image. Save it as one of those.")
    return image


def check_images(images: Iterable[Media], limit: int = MAX_IMAGE_BYTES) -> None:
    if (size := sum(len(image.data) for image in images)) > limit:
        raise InputError(
            f"The images come to {size / 1e6:.1f} MB, and the limit is {limit / 1e6:g} MB. "
            "Use fewer or smaller ones."
        )


class ImageReader:
    """Reads one experiment's images, and stops as soon as they pass the limit."""

    def __init__(self, beside: Beside | None = None) -> None:
        self._beside = beside
        self._read: list[Media] = []

    def __call__(self, place: str) -> Media:
        """`place` is a path or a data URL."""
        if opening := _DATA_URL.match(place):
            try:
                image = read_image(base64.b64decode(place[opening.end() :]))
            except InputError:
                raise
            except ValueError:
                raise InputError("its data URL is cut short or damaged. Copy it again.") from None
        elif "://" in place:
            raise InputError("addresses are never fetched. Save the image, and give its path.")
        elif self._beside:
            name = re.split(r"[/\\]", place)[-1]
            image = read_image(self._beside(place), name, called=name[:80])
        else:
            raise InputError(
                f"{place[:80]!r} is a path, which only the command can open. "
                "Take it out, and add the image under “From a CSV or images”."
            )
        self._read.append(image)
        check_images(self._read)
        return image


def data_url(image: Media) -> str:
    return f"data:{image.mime};base64,{base64.b64encode(image.data).decode()}"
