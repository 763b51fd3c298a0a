"""The secrets that can be told by their shape alone. The `pii` guard and the `secret` check share them."""

import re
from collections.abc import Iterator

_PREFIXED = re.compile(
    r"(?<![\w-])(?:(?:[sS]k|glpat|xox[abprs]|xai|pplx)-[\w-]{16,}"
    r"|(?:[sr]k_(?:live|test)|gh[pousr]|github_pat|gsk)_\w{16,}|whsec_[\w+/=]{16,}"
    r"|(?:sk|hf|npm|r8)_(?=[A-Za-z]{30}|[A-Za-z]{0,29}\d)[A-Za-z0-9]{16,}|A[KS]IA[A-Z0-9]{16}"
    r"|AIza[\w-]{30,}|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})",
    re.ASCII,
)
_NOT_A_KEY = re.compile(r"^[a-z]{1,12}(?:[-_][a-z]{1,14})+$|(?i:x{8}|your[-_])")
"""Words joined by hyphens, or a blank to be filled in."""
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\s\w+/=:,\\]|-(?!--)){20,}+(?:-----END [A-Z ]{0,31}-----)?",
    re.ASCII,
)
_IN_ADDRESS = re.compile(r"://[^\s:/@]{0,64}:([^\s/@]{3,128})@")
_PLACEHOLDER = re.compile(
    r"x{4}|\*{3}|\.{3}|(?<![a-z])(?:your|placeholder|redacted|insert)|^[<{\[$%]|environ|getenv|\w[(\[]"
    r"|^(?-i:[A-Z]+(?:_[A-Z0-9]+)+)$|^[a-z_]+(?:\.[a-z_]+)+$|^pass(?:word)?$",
    re.IGNORECASE,
)


def find_keys(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and stop of each, and what it is. They come in no order, and may overlap."""
    for key in _PREFIXED.finditer(text):
        if not _NOT_A_KEY.search(key[0]):
            yield *key.span(), "an API key or token"
    for key in _PRIVATE_KEY.finditer(text):
        yield *key.span(), "a private key"
    for address in _IN_ADDRESS.finditer(text):
        if not is_placeholder(address[1]):
            yield *address.span(1), "a password"


def is_placeholder(value: str) -> bool:
    """Whether it only marks a secret's place, as `<your key>` and `os.environ["KEY"]` do."""
    return bool(_PLACEHOLDER.search(value))
