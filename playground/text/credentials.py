"""Secrets in configuration, code, commands and addresses, judged by their label and their shape.

A label is split into words, so DB_PASS, dbPass and --db-pass are alike. The less sure the label, the
more the value must look generated. Every repeat is bounded or never read twice, so the work is linear.
"""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from playground.text.matching import Cut
from playground.text.words import STOP_WORDS

KEY, PASSWORD = "an API key or token", "a password"
Label = Literal["password", "secret", "vague", "other"]

PLACEHOLDER = re.compile(
    r"x{4}|\*{3}|\.{3}|(?<![a-z])(?:your|placeholder|redacted|insert)|^[<{\[$%]|environ|getenv|\w[(\[]"
    r"|^(?-i:[A-Z]+(?:_[A-Z0-9]+)+)$|^[a-z_]+(?:\.[a-z_]+)+$|^pass(?:word)?$",
    re.IGNORECASE,
)
"""Only marks a secret's place, as `<your key>` and `os.environ["KEY"]` do."""
PATH = re.compile(r"[.~]{0,2}/[A-Z]?[a-z._]+(?:/|$)")

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD_WORD = re.compile(r"\w*(?:pass(?:word|wd|phrase|code)|pwd|(?<!by)(?<!com)(?<!sur)pass)|pw|psk|pin")
_SECRET_WORD = re.compile(r"\w*secret|\w*apikey|credentials?|creds?|authorization")
_VAGUE_WORD = re.compile(
    r"\w*(?:key|token|auth|cookie|sess(?:ion)?id)s?|session|sess|sid|sig|salt|pepper|hmac|jwt|t?otp|pat|licen[cs]e"
)
_ABOUT_IT = re.compile(
    r"ids?|name|path|file|dir|url|uri|host|user(?:name)?|type|count|len(?:gth)?|size|limit|rate|ttl|version"
    r"|expir\w+|at|date|time(?:out)?|field|header|prefix|label|hint|prompt|policy|method|mode|algorithm|arn|ref"
)
"""As the last word: TOKEN_URL is no token."""
_NOT_SECRET = re.compile(
    r"public|pub|primary|foreign|sort|partition|cache|idempotency|object|issue|row|page|next|max|min|num|stop"
    r"|eos|bos|pad|proxy|first|second|render|test"
)
"""As the word before: a cache key opens nothing."""
_NAME = r"(?<![\w.-])(?P<name>(?P<flag>--?)?+[\w.-]{2,80}+)"
_QUOTE = r"\\?[\"'`]"
_ASSIGNED = re.compile(
    rf"{_NAME}(?:(?:{_QUOTE}\]?|\*\*|: ?str)?[ \t]{{0,20}}(?::=|=>|[:=](?![=:]))(?:\*\*)?[ \t]{{0,20}}"
    rf"|(?: [\w:]{{1,40}}={_QUOTE}[^<>\"'\n]{{0,200}}+[\"']){{0,4}}>\s{{0,20}}"
    rf"(?=[^<>\n]{{1,4096}}+\s{{0,20}}</)"  # An XML element.
    rf"|(?:{_QUOTE})?\s{{1,40}}value(?:=|: )|{_QUOTE}, ?(?:{_QUOTE}value{_QUOTE}: ?)"  # A name and a value.
    rf"|(?<=[A-Z]){_QUOTE}, ?(?={_QUOTE})|\((?={_QUOTE})| {{0,20}}\| {{1,20}}"  # A call, or a table.
    r"|(?(flag)|(?<=[A-Z]))(?P<space> ))",
    re.ASCII,
)
_STEMS = re.compile(
    r"pass|pw|psk|pin|secret|key|cred|auth|otp|token|cookie|sess|si[dg]|salt|pepper|hmac|jwt|pat|licen"
)
_SCHEME = re.compile(rf"(?:{_QUOTE})?[A-Za-z-]{{3,20}} (?=[\w+/.~-]{{8}})", re.ASCII)
_VALUE = re.compile(
    rf"[br]?{_QUOTE}(?P<quoted>[^\"'`\\\n]{{1,4096}}+)|(?P<bare>[!#-&*+\--:=?-Z^_a-z|~]{{1,4096}}+)", re.ASCII
)
_CODE = re.compile(r"[\w.]{1,80}+[(\[]|[a-z_]{2,30}\d?(?:\.[a-z_]{2,40}\d{0,3}){1,5}(?![\w.@!#-])", re.ASCII)
_NEXT_PARAMETER = re.compile(r"&[\w.-]{1,40}=")
_COOKIES = re.compile(
    r"(?i:cookie\\?[\"']?: ?|--cookie | -b )\\?[\"']?((?:[\w.-]{1,80}=[^\s;\"'\\]*+;? ?)++)"
)
_COOKIE = re.compile(r"=([^\s;]{8,})")
_BASIC = re.compile(r"\bBasic ([A-Za-z0-9+/]{8,}+={0,2})")
_LOGIN = re.compile(
    r"(?<!\S)(?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])\\?[\"']?([\w.@+-]{1,80}):(?!//)([^\s\"'\\]{3,200})"
    r"|[Aa]uth ?=? ?\(\\?[\"']([^\"'\n]{1,80})[\"'], ?\\?[\"']([^\"'\\\n]{3,200})"
)
_FLAG = re.compile(r"(?<!\S)-([pPaw])( ?)\\?[\"']?([^\s\"'\\-][^\s\"'\\]{3,200})")
_LOGS_IN = re.compile(r"mysql|maria|mongo|sqlcmd|sshpass|login|redis-cli|ldap|zip|7z|rar\b| -[uU] ?\w")
_STATED = re.compile(
    r"(?i:identified (?:with \w{1,40} )?by|password) '([^'\n]{4,200})'"
    r"|\blogin \S{1,80}\s{1,9}password (\S{4,200})"
    r"|\bPIN(?: code| number)? (?:is|was) (\d{4,8})\b"
)
_PHRASE = re.compile(r"(?im)pass(?:word|phrase): ((?:[a-z]{3,20} ){2,7}[a-z]{3,20})\.?\r?$")
_HASHED = re.compile(r"\$(?:2[aby]|[156y]|apr1|argon2i?d?)\$[\w./$=,+]{20,}", re.ASCII)
_ADDRESS = re.compile(r"https?://([\w.:@/%~=-]++)", re.ASCII)
_RUN = re.compile(r"[\w+/-]{20,}+={0,2}", re.ASCII)
_AN_ID = re.compile(r"(?:call|toolu|srvtoolu|tooluse|msg|resp|req|chatcmpl|gen|fc|rs|file|run|sha\d+)[_-]")
_NAMES_AN_ID = re.compile(
    r"(?:id|Id|ID|(?i:sha\d*|hash|digest|sum|etag|commit|rev|ref|signature))\W{1,6}\Z|;base64,\Z"
)
_SETTING = re.compile(r"[A-Z]{3}=[\"']?\Z")


def find_credentials(text: str) -> Iterator[Cut]:
    if _STEMS.search(text.lower()):
        yield from _assigned(text)
    for header in _COOKIES.finditer(text):
        values = _COOKIE.finditer(text, *header.span(1))
        yield from ((*each.span(1), "a cookie") for each in values if _is_token(each[1], 8))
    yield from ((*each.span(1), PASSWORD) for each in _BASIC.finditer(text) if _is_login(each[1]))
    for login in _LOGIN.finditer(text):
        at = login.lastindex or 0
        is_owner = login[at] == login[at - 1] or login[at].isdigit()  # As in `docker run -u 1000:1000`.
        if not is_owner and not PLACEHOLDER.search(login[at]):
            yield *login.span(at), PASSWORD
    yield from ((*each.span(3), PASSWORD) for each in _FLAG.finditer(text) if _is_password_flag(each))
    for stated in _STATED.finditer(text):
        if not PLACEHOLDER.search(stated[stated.lastindex or 0]):
            yield *stated.span(stated.lastindex or 0), PASSWORD
    for phrase in _PHRASE.finditer(text):
        if STOP_WORDS.isdisjoint(phrase[1].lower().split()):
            yield *phrase.span(1), PASSWORD
    yield from ((*each.span(), "a password's hash") for each in _HASHED.finditer(text))
    for address in _ADDRESS.finditer(text) if "hook" in text else ():
        host, _, path = address[1].partition("/")
        steps = re.finditer(r"[^/]+", path)
        first = next((step for step in steps if _is_token(step[0], 6) and "hook" not in step[0]), None)
        if first and "hook" in host + path[: first.start()]:
            yield address.end() - len(path) + first.start(), address.end(), "a webhook's address"


def find_generated(text: str) -> Iterator[Cut]:
    """Strings that look like keys, though no label says so. Some will be harmless ids."""
    for run in _RUN.finditer(text):
        before = text[max(0, run.start() - 20) : run.start()]
        if len(run[0]) > 400 or _AN_ID.match(run[0]) or _NAMES_AN_ID.search(before):
            continue
        is_path = run[0].startswith("/") or before.endswith(".")
        for part in re.finditer(r"[^/]{20,}" if is_path else ".+", run[0]):
            is_setting = _SETTING.search(before) and re.search(r"[0-9a-f]{32}", part[0])
            if is_setting or _is_random(part[0]):
                yield run.start() + part.start(), run.start() + part.end(), "a string that looks like a key"


@lru_cache(maxsize=4096)
def _label(name: str) -> Label:
    words = [word.lower() for word in _WORDS.findall(name)]
    if not words or _ABOUT_IT.fullmatch(words[-1]):
        return "other"
    meant = [word for before, word in pairwise(["", *words]) if not _NOT_SECRET.fullmatch(before)]
    if any(map(_PASSWORD_WORD.fullmatch, meant[-2:])):
        return "password"
    if any(map(_SECRET_WORD.fullmatch, meant)):
        return "secret"
    return "vague" if any(map(_VAGUE_WORD.fullmatch, meant)) else "other"


def _assigned(text: str) -> Iterator[Cut]:
    read = 0
    for found in _ASSIGNED.finditer(text):
        name, at = found["name"], found.end()
        is_loose = found["space"] and not found["flag"] and not (name.isupper() and "_" in name)
        if is_loose or at < read:
            continue
        label = _label(name)
        if label == "other" and name.lower().endswith("signature") and text[found.start() - 1] in "?&":
            label = "vague"
        if label == "other":
            continue
        if "authorization" in name.lower() and (scheme := _SCHEME.match(text, at)):
            at = scheme.end()
        if not (match := _VALUE.match(text, at)):
            continue
        start = match.start(match.lastgroup or 0)
        value = match["quoted"] or _NEXT_PARAMETER.split(match["bare"], 1)[0].rstrip(".:?")
        if len(match[0]) > 200:
            read = start + len(value) if len(value) > 200 else read
        # In a line such as NAME=value, a plain word is the value itself, and not a variable or prose.
        is_setting = found[0][-1] == "=" and (name.isupper() or ("_" in name and value.isalpha()))
        is_literal = bool(match["quoted"]) or found[0].endswith(">") or is_setting
        is_code = not match["quoted"] and _CODE.match(text, start)
        if not is_code and not PLACEHOLDER.search(value) and _fits(label, name, value, is_literal):
            yield start, start + len(value), PASSWORD if label == "password" else KEY


def _fits(label: Label, name: str, value: str, is_literal: bool) -> bool:
    if PATH.match(value) or re.match(r"\w+://|(?i:true|false|none|null|undefined)$", value):
        return False
    if label == "vague":
        return _is_token(value, 8 if name.isupper() else 12)
    if " " in value:
        return label == "password" and STOP_WORDS.isdisjoint(value.lower().split())
    if name.lower().endswith("pin"):
        return value.isdigit() and 4 <= len(value) <= 8
    is_named = value.lower() in name.lower() or _label(value) != "other"
    has_signs = bool(re.search(r"\d|[!@#$%^&*].", value)) and not re.fullmatch(r"\d+[./]\d+", value)
    is_sure = label == "password" or name.isupper() or len(_WORDS.findall(name)) > 1
    is_plain = is_literal and not is_named and (is_sure or len(value) >= 12)
    return len(value) >= 6 and (has_signs or is_plain or _is_token(value, 12))


def _is_token(value: str, shortest: int) -> bool:
    """Letters and digits that run together, as in no name, date or version, or else letters at random."""
    if len(value) < shortest or " " in value:
        return False
    changes = len(re.findall(r"(?=[A-Za-z]\d|\d[A-Za-z])", value))
    is_dated = re.search(r"\d{4}-\d\d-\d\d|\.[a-z]{2,4}$", value)
    is_mixed = changes >= 2 or re.search(r"[A-Za-z]\d{3}|\d{3}[A-Za-z]", value)
    return (bool(is_mixed) and not is_dated) or _is_random(value)


def _is_random(value: str) -> bool:
    """Names in camel case have long lower-case words. Chance gives short ones."""
    words = re.findall(r"[a-z]+", value)
    letters, capitals = sum(map(len, words)), sum(map(str.isupper, value))
    return len(value) >= 16 and len(words) >= 4 and capitals >= 4 and letters / len(words) < 2.8


def _is_login(encoded: str) -> bool:
    with suppress(ValueError):
        decoded = base64.b64decode(encoded + "==").decode()
        return ":" in decoded and decoded.isprintable()
    return False


def _is_password_flag(flag: re.Match[str]) -> bool:
    """`-p` is as often a port or a folder, so the command must be one that logs in."""
    letter, space, value = flag.groups()
    command = re.split(r"[\n;|&]", flag.string[max(0, flag.start() - 200) : flag.start()])[-1]
    if (
        not _LOGS_IN.search(command)
        or PLACEHOLDER.search(value)
        or re.fullmatch(r"[\d:.]+(/\w+)?|[./~].*", value)
    ):
        return False
    if re.search("mysql|maria", command):  # After a space, it is the database's name.
        return letter == "p" and not space
    return "sshpass" in command[-9:] or bool(
        re.search(r"\d|[!@#$%^&*]", value) and re.search("[A-Za-z]", value)
    )
