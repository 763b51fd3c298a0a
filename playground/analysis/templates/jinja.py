"""Jinja's sandbox, set up as Hugging Face sets it up for chat templates.

Run as a script, this is the child process in which a stranger's template runs. It imports
nothing of ours, so that it starts quickly.
"""

import json
import re
import sys
from datetime import datetime
from functools import lru_cache
from typing import Any, NoReturn

import jinja2
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment

# Marks the reply for training. It writes nothing, so any block that always runs can stand in for it.
_GENERATION = re.compile(r"(\{%[-+]?\s*)(end)?generation(\s*[-+]?%\})")


class _Refusal(Exception):
    pass


class _TooLong(Exception):
    pass


class _Sandbox(ImmutableSandboxedEnvironment):
    def unsafe_undefined(self, obj: Any, attribute: str) -> jinja2.Undefined:
        # Jinja would print nothing and carry on. Such a template should not be trusted any further.
        if not (isinstance(obj, dict | list | set) and attribute[0] != "_"):
            raise SecurityError(attribute)
        return super().unsafe_undefined(obj, attribute)


def _refuse(message: object) -> NoReturn:
    raise _Refusal(message)


def _to_json(value: object, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own filter sorts keys and escapes HTML, which no model was trained on."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


@lru_cache(maxsize=16)
def _compile(source: str) -> jinja2.Template:
    sandbox = _Sandbox(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
    sandbox.filters["tojson"] = _to_json
    sandbox.globals["raise_exception"] = _refuse
    sandbox.globals["strftime_now"] = lambda layout: datetime.now().strftime(layout)
    return sandbox.from_string(
        _GENERATION.sub(lambda tag: f"{tag[1]}{'endif' if tag[2] else 'if true'}{tag[3]}", source)
    )


def attempt(source: str, variables: dict[str, Any], longest: int) -> tuple[str, str]:
    """("text", the output), or the name of what went wrong and its detail."""
    try:
        written, length = [], 0
        for chunk in _compile(source).generate(variables):
            length += len(chunk)
            if length > longest:
                raise _TooLong
            written.append(chunk)
        return "text", "".join(written)
    except _Refusal as error:
        return "refusal", str(error)[:500]
    except _TooLong:
        return "output", ""
    except SecurityError as error:
        return "internals", str(error)[:100]
    except MemoryError:
        return "memory", ""
    except RecursionError:
        return "recursion", ""
    except OverflowError:
        return "size", ""
    except jinja2.TemplateSyntaxError as error:
        return "syntax", f"line {error.lineno}: {error.message}"[:300]
    except Exception as error:
        return "failure", str(error)[:300]


def _serve() -> None:
    job = json.load(sys.stdin.buffer)
    if sys.platform != "win32":
        import resource
        import signal

        # The signal is left to kill the process, which works even inside one endless multiplication.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, job["seconds"])
        if sys.platform == "linux":
            with open("/proc/self/statm") as sizes:
                most = int(sizes.read().split()[0]) * resource.getpagesize() + job["memory"]
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
    json.dump([attempt(job["source"], variables, job["longest"]) for variables in job["inputs"]], sys.stdout)


if __name__ == "__main__":
    _serve()
