"""How much an import may hold. Each limit is checked before the work that it bounds."""

from playground.core.errors import InputError

MAX_TEXT_BYTES = 1_000_000_000
"""Of the files opened together, or of all that is unzipped from one. Images in a zip are never unzipped."""
MAX_ZIP_BYTES = 4_000_000_000
MAX_ZIP_DEPTH = 2
MAX_REPLY_BYTES = 20_000_000
"""Of one compressed reply in a HAR file, once it is unpacked."""
MAX_JSON_DEPTH = 100

LIMITS = (
    f"Up to {MAX_TEXT_BYTES / 1e9:g} GB of text, zipped or not. "
    f"A zip may be {MAX_ZIP_BYTES / 1e9:g} GB, and JSON may be nested {MAX_JSON_DEPTH} levels deep."
)
TOO_DEEP = f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep, which is the limit."


def is_zip(opening: bytes) -> bool:
    return opening.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def check_file_size(size: int, opening: bytes) -> None:
    """Refuses a file from its size and its first bytes, so that it need not be read."""
    zipped = is_zip(opening)
    limit = MAX_ZIP_BYTES if zipped else MAX_TEXT_BYTES
    if size > limit:
        fix = "Unzip it and import its conversations.json." if zipped else "Split it into smaller files."
        raise InputError(f"This file is over the limit of {limit / 1e6:,g} MB. {fix}")


def check_total_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"These files come to {size / 1e6:,.0f} MB and the limit is {MAX_TEXT_BYTES / 1e6:,g} MB. "
            "Open fewer of them at a time, or list them with `playground trace --totals`."
        )


def check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        level = [
            child
            for node in level
            for child in (node.values() if type(node) is dict else node if type(node) is list else ())
            if type(child) in (dict, list)
        ]
        if not level:
            return
    raise InputError(TOO_DEEP)
