"""Every way in which a call can fail, turned into one plain message that names the fix."""

import json
import re
import time
from email.utils import parsedate_to_datetime

import httpx

from playground.core.errors import Fault, ProviderError, overflow_message
from playground.core.message import well_formed
from playground.core.model import PROVIDERS
from playground.text.loose_json import Json
from playground.wire.charges import tokens
from playground.wire.endpoint import Endpoint, KeyMask
from playground.wire.reply import ErrorInReply, error_in

LONGEST_WAIT = 120
LONGEST_QUOTE = 400
CHECK_BASE_URL = "Check that the base URL is the API's and ends with its version, as in /v1."
BAD_NETWORK_SETTINGS = (
    "The proxy or certificate settings cannot be used. Check HTTPS_PROXY, ALL_PROXY and "
    "SSL_CERT_FILE. A SOCKS proxy needs `pip install socksio`."
)

_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|prompt is too long"
    r"|exceeds? (?:the )?(?:available )?context (?:window|limit|size|length)"
    r"|input token count.{0,60}exceeds the maximum|longer than the maximum model length"
)
_N = r"(\d{1,12})"
_TOKENS = re.compile(
    rf"{_N} in (?:the|your) (?:messages|prompt)|{_N} of text input|resulted in {_N}|too long: {_N}"
    rf"|context limit: {_N}|token count \({_N}|(?:has|contains(?: at least)?) {_N} input tokens"
    rf"|request \({_N}"
)
_TOTAL = re.compile(rf"requested (?:about )?{_N} tokens")
_TOOL_TOKENS = re.compile(rf"{_N} (?:in the functions|of tool input)")
_WINDOW = re.compile(rf"context length is {_N}|> {_N}|allowed \(?{_N}|limit of {_N}|context size \({_N}")
_RESERVE = re.compile(
    rf"{_N} (?:in|for) the (?:completion|output)|\+ {_N} >|maxoutputtokens \({_N}"
    rf"|too large: {_N}|requested {_N} output"
)
_QUOTA = re.compile(r"insufficient_quota|billing_(?:error|disabled|hard_limit)|credit balance is too low")
_KEY = re.compile(r"invalid_api_key|api_key_invalid|api key not valid|authentication_error")
_MODEL = re.compile(r"model_not_found|model not exist|not a valid model")
_RETRY_DELAY = re.compile(r'"retrydelay": "([\d.]{1,20})s"')


class Retryable(ProviderError):
    """A failure before any reply, which another attempt may not meet."""

    def __init__(self, message: str, fault: Fault, status: int | None, why: str, wait: float | None) -> None:
        super().__init__(message, fault, status)
        self.why = why
        self.wait = wait
        """Seconds, where the server named them."""


class ReplyDiscarded(ProviderError):
    """The provider says that what it has sent of this reply must not be used."""


def refusal(endpoint: Endpoint, response: httpx.Response, body: bytes) -> ProviderError:
    """For any status but success."""
    status, who = response.status_code, _who(endpoint)
    if 300 <= status < 400:
        target = _quote(endpoint, response.headers.get("location", "another address").partition("?")[0])
        return ProviderError(
            f"{who} redirected the call to {target} Redirects are not followed, so that the key goes "
            "nowhere else. Change the base URL if you trust that address.",
            "network",
            status,
        )
    error = error_in_body(body) or ({} if b"<" in body[:20] else {"message": body.decode(errors="replace")})
    failure = _explain(endpoint, error, status)
    advice = response.headers.get("x-should-retry", "").lower()
    worth_it = advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500))
    if not worth_it or failure.fault in ("quota", "overflow"):
        return failure
    wait = _wait(response.headers, error)
    if wait is not None and wait > LONGEST_WAIT:
        return ProviderError(f"{failure} It asks for a wait of {wait:,.0f} seconds.", failure.fault, status)
    why = f"{who} is limiting the rate of calls" if status == 429 else f"{who} answered {status}"
    return Retryable(str(failure), failure.fault, status, why, wait)


def error_in_body(body: bytes) -> Json | None:
    try:
        error = error_in(json.loads(body))
    except (ValueError, RecursionError):
        return None
    return _as_object(error) if error else None


def failure_after_success(endpoint: Endpoint, sent: ErrorInReply) -> ProviderError:
    """For an error that came under status 200."""
    failure = _explain(endpoint, _as_object(sent.error), None)
    return ReplyDiscarded(str(failure), failure.fault) if sent.discard else failure


def _as_object(error: object) -> Json:
    return error if isinstance(error, dict) else {"message": error}


def _explain(endpoint: Endpoint, error: Json, status: int | None) -> ProviderError:
    who, whole = _who(endpoint), _searchable(error)
    said = _quote(endpoint, _words(error))
    quoted = f" It said: {said}" if said else ""
    code = status or tokens(error, "code") or tokens(error, "status_code")
    fault: Fault
    if _OVERFLOW.search(whole) and code != 429:
        return ProviderError(_overflow(error, whole), "overflow", status)
    if code == 402 or _QUOTA.search(whole):
        fault, what, fix = "quota", "says that the account is out of credit", "Add credit, or use the mock."
    elif code in (401, 403) or _KEY.search(whole):
        variable = PROVIDERS[endpoint.provider].key_variable
        fault, what = "key", "refused the API key" if endpoint.key.strip() else "wants an API key"
        fix = f"Enter a key that may use this model, or set {variable}."
    elif _MODEL.search(whole) or (code == 404 and "model" in said.lower()):
        fault, what, fix = "model", "does not know this model", "Check its name against the server's list."
    elif code in (404, 405):
        fault, what, fix = "request", f"has nothing at this address ({code})", CHECK_BASE_URL
    elif code == 429 or "rate_limit" in whole:
        fault, what, fix = "rate", "is limiting the rate of calls", "Wait a little and try again."
    elif code in (408, 504):
        fault, what, fix = "timeout", f"timed out ({code})", "Try again, or send less."
    elif status is None:
        fault = "request" if 400 <= code < 500 else "server"
        what, fix = "reported an error in place of a finished reply", "Try again."
    elif status >= 500:
        fault, what, fix = "server", f"failed ({status})", "Try again in a moment."
    else:
        fault, what, fix = "request", f"refused the request ({status})", "Change it and send it again."
    return ProviderError(f"{who} {what}.{quoted} {fix}", fault, status)


def _searchable(error: Json) -> str:
    try:
        return json.dumps(error)[:10_000].lower()
    except RecursionError:
        return ""


def _words(error: Json) -> str:
    """OpenRouter's own message is generic, and the upstream provider's is beside it."""
    metadata = error.get("metadata")
    upstream = metadata.get("raw") if isinstance(metadata, dict) else None
    return ": ".join(text for text in (error.get("message"), upstream) if isinstance(text, str) and text)


def _quote(endpoint: Endpoint, text: str) -> str:
    """A server's words on one line, without the key, or the part of it that some servers echo."""
    if key := endpoint.key.strip():
        text = KeyMask(key).text(text)
        text = re.sub(re.escape(key) if len(key) >= 8 else rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)
    printable = "".join(c if c.isprintable() else " " for c in well_formed(text[: LONGEST_QUOTE + 1]))
    line = " ".join("[key]" if "****" in word else word for word in printable.split())
    if len(text) > LONGEST_QUOTE:
        return line + "…"
    return line + "." if line and line[-1] not in ".!?" else line


def _overflow(error: Json, text: str) -> str:
    def find(pattern: re.Pattern[str]) -> int:
        found = pattern.search(text)
        return int(found[found.lastindex or 0]) if found else 0

    reserve = find(_RESERVE)
    size = tokens(error, "n_prompt_tokens") or find(_TOKENS)
    size = size + find(_TOOL_TOKENS) if size else max(0, find(_TOTAL) - reserve)
    return overflow_message(size or None, tokens(error, "n_ctx") or find(_WINDOW) or None, reserve)


def _wait(headers: httpx.Headers, error: Json) -> float | None:
    in_body = _RETRY_DELAY.search(_searchable(error))
    after = headers.get("retry-after", "")
    for text, scale in ((headers.get("retry-after-ms", ""), 1000), (after, 1), (in_body and in_body[1], 1)):
        if text and re.fullmatch(r"\d{1,12}(\.\d+)?", text):
            return float(text) / scale
    try:
        return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def unreachable(endpoint: Endpoint, error: Exception) -> ProviderError:
    """For a failure of the connection itself."""
    fix = "Check your connection." if _is_hosted(endpoint) else "Check that it is running, and the base URL."
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        if "CERTIFICATE" in str(error):
            fix = "Its certificate is not trusted. Set SSL_CERT_FILE to the authority that signed it."
        elif "SSL" in str(error):
            fix = "It did not answer in HTTPS. A local server's base URL usually starts with http://."
        elif isinstance(error, httpx.ProxyError):
            fix = "The proxy refused. Check HTTPS_PROXY and NO_PROXY."
        message = f"Could not reach the server at {endpoint.address}. {fix}"
        if isinstance(error, httpx.ConnectError) and "SSL" not in str(error):
            return Retryable(message, "network", None, "The server could not be reached", None)
        return ProviderError(message, "network")
    if isinstance(error, httpx.TimeoutException):
        return ProviderError(
            f"{_who(endpoint)} timed out: no part of the reply came for {endpoint.timeout:g} seconds. "
            "Try again, or raise the timeout in Settings.",
            "timeout",
        )
    return cut(endpoint)


def cut(endpoint: Endpoint) -> ProviderError:
    return ProviderError(f"{_who(endpoint)} stopped before the reply was complete. Try again.", "cut")


def unexpected(endpoint: Endpoint, what: str, fix: str = CHECK_BASE_URL) -> ProviderError:
    return ProviderError(f"{_who(endpoint)} answered with {what}. {fix}", "server")


def _is_hosted(endpoint: Endpoint) -> bool:
    return endpoint.is_providers_own and PROVIDERS[endpoint.provider].needs_key


def _who(endpoint: Endpoint) -> str:
    return PROVIDERS[endpoint.provider].label if _is_hosted(endpoint) else "The server"
