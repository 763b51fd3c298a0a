"""Users' regular expressions and JSON Schemas, checked where they cannot hang the app.

Neither `re` nor `jsonschema` can be interrupted, and both can take exponential time: through
backtracking, or through `$ref`s that fan out. So they run in one child process, which ends
itself when a check takes too long and is started again for the next.
"""

import atexit
import contextlib
import faulthandler
import json
import re
import subprocess
import sys
import threading
from functools import lru_cache
from random import Random
from typing import Any

from playground.core.errors import InputError

SECONDS = 2.0
MAX_PATTERN_CHARACTERS = 2_000
MAX_SCHEMA_CHARACTERS = 100_000


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern is found anywhere in the text. InputError if it is invalid or too slow."""
    _check_length("pattern", pattern, MAX_PATTERN_CHARACTERS)
    return bool(_child.ask("pattern", pattern, text))


@lru_cache(maxsize=256)
def example_of(pattern: str, shortest: int, longest: int) -> str:
    """A short text of such a length that the pattern matches. InputError if none is found."""
    _check_length("pattern", pattern, MAX_PATTERN_CHARACTERS)
    return str(_child.ask("pattern", pattern, (shortest, longest)))


def schema_problem(schema_text: str, json_text: str) -> str:
    """Why the JSON does not fit the schema; "" if it does. InputError if the schema is at fault."""
    check_schema(schema_text)
    return str(_child.ask("schema", schema_text, json_text))


@lru_cache(maxsize=64)
def check_schema(schema_text: str) -> None:
    """Raises InputError unless this is a valid JSON Schema whose every `$ref` points inside it."""
    _check_length("schema", schema_text, MAX_SCHEMA_CHARACTERS)
    _child.ask("schema", schema_text, None)


def own_schema_problem(schema_text: str, json_text: str) -> str:
    """`schema_problem` with no time limit, and so only for schemas that are part of this app."""
    from jsonschema.exceptions import best_match
    from referencing import Registry

    try:
        value = _read_json(json_text)
    except ValueError as error:
        return f"It is not valid JSON: {error}."
    schema = json.loads(schema_text)
    # An empty registry has no way to retrieve, so nothing is ever fetched.
    fault = best_match(_dialect(schema)(schema, registry=Registry()).iter_errors(value))
    return _describe(fault) if fault else ""


def _check_length(kind: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise InputError(f"This {kind} is {len(text):,} characters and the limit is {limit:,}. Shorten it.")


class _Child:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = threading.Lock()
        atexit.register(self.stop)

    def ask(self, kind: str, rule: str, text: str | tuple[int, int] | None) -> object:
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                self.stop()
                start = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _serve; _serve()"
                pipe = subprocess.PIPE
                self.process = subprocess.Popen(
                    [sys.executable, "-c", start], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
                )
            assert self.process.stdin and self.process.stdout
            line = b""
            try:
                with contextlib.suppress(OSError):
                    self.process.stdin.write(json.dumps([kind, rule, text, SECONDS]).encode() + b"\n")
                    self.process.stdin.flush()
                    line = self.process.stdout.readline()
            finally:
                if not line:  # Also when we are interrupted, or the next caller would read this answer.
                    self.stop()
        if not line:
            raise InputError(
                f"This {kind} took more than {SECONDS:g} seconds and was stopped. "
                "Simplify it: a repeat inside a repeat, such as (a+)+, is the usual cause."
            )
        answer, refusal = json.loads(line)
        if refusal:
            raise InputError(refusal)
        return answer

    def stop(self) -> None:
        if self.process:
            with contextlib.suppress(OSError), self.process:
                self.process.kill()
            self.process = None


_child = _Child()


def _serve() -> None:
    """The child's whole life: one line of JSON in, one out, until the app closes the pipe."""
    for line in sys.stdin.buffer:
        kind, rule, text, seconds = json.loads(line)
        if kind == "schema":
            import jsonschema  # noqa: F401  (loaded before the clock starts)
        # This watchdog needs no interpreter lock, and works even if the app has died meanwhile.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            reply = [_example(rule, *text) if isinstance(text, list) else _answer(kind, rule, text), ""]
        except InputError as error:
            reply = [None, str(error)]
        except RecursionError:
            reply = [None, f"This {kind} nests too deeply, or refers to itself without end. Simplify it."]
        except Exception as error:
            reply = [None, f"This {kind} is not valid: {_short(str(error))}."]
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


def _example(pattern: str, shortest: int, longest: int) -> str:
    from rstr.xeger import Xeger

    writer = Xeger(Random(0), star_plus_limit=shortest + 5)
    tries = (writer.xeger(pattern) for _ in range(100))
    if found := [text for text in tries if shortest <= len(text) <= longest and re.search(pattern, text)]:
        return min(found, key=lambda text: (not text, len(text)))
    raise InputError(f"No text was found that matches the pattern {_short(pattern)}. Simplify it.")


def _answer(kind: str, rule: str, text: str | None) -> object:
    if kind == "pattern":
        return re.search(rule, text or "") is not None
    if text is not None:
        return own_schema_problem(rule, text)

    from jsonschema.exceptions import SchemaError
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    try:
        schema = _read_json(rule)
    except ValueError as error:
        raise InputError(f"This schema is not valid JSON: {error}.") from None
    if not isinstance(schema, dict):
        raise InputError('A schema is a JSON object, such as {"type": "object"}.')
    try:
        _dialect(schema).check_schema(schema)
    except SchemaError as error:
        raise InputError(f"This is not a valid JSON Schema. {_describe(error)}") from None
    root = Resource.from_contents(schema, DRAFT202012)
    _check_references(root, Registry().resolver_with_root(root))
    return None


def _check_references(resource: Any, resolver: Any) -> None:
    from referencing.exceptions import Unresolvable

    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and (target := resource.contents.get(keyword)):
            try:
                resolver.lookup(target)
            except Unresolvable:
                raise InputError(
                    f"The {keyword} {_short(target)!r} is not in this schema, and nothing is fetched. "
                    "Put the definition under $defs."
                ) from None
    for part in resource.subresources():
        _check_references(part, resolver.in_subresource(part))


def _dialect(schema: Any) -> Any:
    from jsonschema import validators

    return validators.validator_for(schema, default=validators.Draft202012Validator)


def _read_json(text: str) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON number")

    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError("it nests too deeply") from None


def _describe(fault: Any) -> str:
    """Leaves out the value at fault, which may be long or personal: the path says where it is."""
    value = repr(fault.instance)
    message = "the value" + fault.message[len(value) :] if fault.message.startswith(value) else fault.message
    return f"At {_short(fault.json_path)}: {_short(message)}."


def _short(text: str) -> str:
    return text if len(text) <= 200 else text[:200] + "…"
