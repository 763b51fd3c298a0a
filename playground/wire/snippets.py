"""A request as a command or a program that sends the same bytes. The key stays in the environment."""

import shlex

from playground.core.model import PROVIDERS
from playground.wire.codec import PROTOCOLS


def as_curl(provider: str, url: str, body: bytes) -> str:
    """For a POSIX shell. The body is piped, since one argument to a program may hold only 128 kB."""
    about = PROVIDERS[provider]
    protocol = PROTOCOLS[about.protocol]
    name, before = protocol.key_header
    key = f"${about.key_variable}" if about.needs_key else f"${{{about.key_variable}:-none}}"
    lines = [
        f"printf '%s' {shlex.quote(body.decode())} |\n  curl -sSN --url {shlex.quote(url)}",
        f'-H "{name}: {before}{key}"',
        *(
            f"-H '{header}: {value}'"
            for header, value in (*protocol.headers, *protocol.headers_for(body).items())
        ),
        "-H 'Content-Type: application/json'",
        "--data-binary @-",
    ]
    return " \\\n    ".join(lines) + "\n"


def as_python(provider: str, url: str, body: bytes) -> str:
    about = PROVIDERS[provider]
    protocol = PROTOCOLS[about.protocol]
    name, before = protocol.key_header
    variable = about.key_variable
    key = f'os.environ["{variable}"]' if about.needs_key else f'os.environ.get("{variable}", "none")'
    headers = [
        f'"{name}": "{before}" + {key}' if before else f'"{name}": {key}',
        *(
            f'"{header}": "{value}"'
            for header, value in (*protocol.headers, *protocol.headers_for(body).items())
        ),
        '"Content-Type": "application/json"',
    ]
    lines = [
        "import os",
        "",
        "import httpx",
        "",
        f"url = {url!r}",
        "headers = {",
        *(f"    {header}," for header in headers),
        "}",
        f"body = {body.decode()!r}",
        "",
        'with httpx.stream("POST", url, headers=headers, content=body.encode(), timeout=120) as response:',
        "    for text in response.iter_text():",
        '        print(text, end="", flush=True)',
    ]
    return "\n".join(lines) + "\n"
