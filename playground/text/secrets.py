"""Keys, tokens and passwords. The guards and Inspect's `secret` check all ask here."""

import re
from collections.abc import Iterator

from playground.text.credentials import KEY, PASSWORD, PATH, PLACEHOLDER, find_credentials
from playground.text.matching import Cut, cut_out, find_in_plain
from playground.text.words import STOP_WORDS

MASK = "[secret removed]"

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
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[\s\w+/=:,\\]|-(?!--)){20,}+(?:-----END [A-Z ]{0,37}-----)?",
    re.ASCII,
)
_IN_ADDRESS = re.compile(r"://[^\s:/@]{0,64}:([^\s/@]{3,128})@")
_LABELS = ("pass", "pwd", "secret", "key", "token", "bearer", "密码", "密钥", "口令")
_LABELLED = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|pwd|密码|口令)|secret(?:[ _-]?(?:access[ _-]?)?key)?|密钥"
    r"|(?:api|access|private|licen[cs]e)[ _-]?key|(?:api|access|auth|bot|refresh)[ _-]?token"
    r"|(?P<vague>(?<![a-z])token|bearer(?= )))"
    r"(?P<link>(?: (?:for|to|of)(?: [\w.-]{1,30}){1,3})? is:? |\\?[\"']? {0,3}[:=是为] {0,3}|(?<=bearer) )"
    r"(?:\\?[\"'`](?P<quoted>[^\"'`\\\n]{6,200}+)(?=[\"'`\\]|\Z)"
    r"|\\?[\"'`]?(?P<bare>[!#-&(-+\--:<-\[\]-_a-~]{6,200}+))",
    re.ASCII | re.IGNORECASE,
)
_DESCRIBES = re.compile(
    r"(?:ed|ng|ive|ble|al|[ea]nt|[oa]ry|ous|ect|id|ly|own|ure|ate|ic|ple|ret|que|ex|en|ean"
    r"|ful|less|ough|word)$",
    re.IGNORECASE,
)
"""The endings of words that say something of a password ("is required") rather than what it is."""
_CODE = re.compile(
    r"(?i:\b(?:password|passphrase|passcode|secret|code|codeword|key|token|pin)\b|密码|口令|暗号|优惠码)"
    r"[^.\n:=]{0,30}?(?:\bis:? |[:=是为] ?)(?:[\"']([^\"'\n]{4,60})[\"']"
    r"|((?=[\w-]{0,60}?(?:\d|[A-Z]{3}))[\w-]{4,60}))",
    re.ASCII,
)


def find_secrets(text: str) -> list[Cut]:
    """The start and stop of each, and what it is, in order. They may overlap."""
    return find_in_plain(text, lambda plain: set(_find(plain)))


def mask_secrets(text: str) -> str:
    return masked(text, find_secrets(text), 0, len(text))


def masked(text: str, secrets: list[Cut], start: int, stop: int) -> str:
    """`text[start:stop]`, with no part of any of the secrets that were found in the whole."""
    inside = ((max(0, a - start), b - start, MASK) for a, b, _ in secrets if a < stop and b > start)
    return cut_out(text[start:stop], inside)


def confidential_values(prompt: str) -> list[str]:
    """A system prompt's secrets, and the codes that it names, such as a discount code."""
    codes = (quoted or bare for quoted, bare in _CODE.findall(prompt))
    return list(dict.fromkeys([*(prompt[start:stop] for start, stop, _ in find_secrets(prompt)), *codes]))


def _find(text: str) -> Iterator[Cut]:
    yield from ((*key.span(), KEY) for key in _PREFIXED.finditer(text) if not _NOT_A_KEY.search(key[0]))
    yield from ((*key.span(), "a private key") for key in _PRIVATE_KEY.finditer(text))
    for address in _IN_ADDRESS.finditer(text):
        if not PLACEHOLDER.search(address[1]):
            yield *address.span(1), PASSWORD
    yield from find_credentials(text)
    lowered = text.lower()
    for found in _LABELLED.finditer(text) if any(label in lowered for label in _LABELS) else ():
        value = found["quoted"] or found["bare"].rstrip(".)}]?:")
        start = found.start("quoted" if found["quoted"] else "bare")
        stop = start + len(value)
        if len(value) < 6 or PLACEHOLDER.search(value) or PATH.match(value):
            continue
        if found["password"] and _is_password(value, found, text[stop : stop + 1]):
            yield start, stop, PASSWORD
        elif not found["password"] and _is_key(value, is_vague=bool(found["vague"])):
            yield start, stop, KEY


def _is_key(value: str, *, is_vague: bool) -> bool:
    """After the bare word "token", a short value or a plain number is more likely a count."""
    is_long = len(value) >= 12 and any(map(str.isalpha, value))
    return " " not in value and any(map(str.isdigit, value)) and (is_long or not is_vague)


def _is_password(value: str, found: re.Match[str], following: str) -> bool:
    if found["quoted"]:
        return STOP_WORDS.isdisjoint(value.lower().split())
    if re.search(r"\d|[!@#$%^&*].", value) or found["link"] == "=":
        return True
    word = value.rstrip("!")
    stands_alone = (
        following in ("", ".", "\n", "。") or word != value or (len(word) >= 10 and "is" not in found["link"])
    )
    return word.isalpha() and (len(word) >= 15 or (stands_alone and not _DESCRIBES.search(word)))
