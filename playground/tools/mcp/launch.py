"""A Launch: the command that starts an MCP server, or the address where one listens."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field

from playground.core.errors import InputError
from playground.text.secrets import MASK, find_secrets

_VARIABLE = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_NAMES_A_SECRET = re.compile("key|token|secret|pass|auth|credential", re.IGNORECASE)
_SHELL_SIGNS = {"|", "||", "&", "&&", ";", ">", ">>", "<", "2>&1"}
_SHORTEST_SECRET = 6


@dataclass(frozen=True, slots=True)
class Launch:
    url: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    command: tuple[str, ...] = field(default=(), repr=False)
    variables: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """Longest first."""

    def __str__(self) -> str:
        """Safe to show."""
        named = (f"{name}={shlex.quote(value)}" for name, value in self.variables)
        return self.masked(self.url or " ".join((*named, shlex.join(self.command))))

    def masked(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, MASK)
        return text


def read_launch(typed: str, hidden: str = "", *, may_start: bool = True) -> Launch:
    """`hidden` is a bearer token for an address, and NAME=value pairs for a command."""
    typed, hidden = typed.strip(), hidden.strip()
    found = [typed[start:stop] for start, stop, _ in find_secrets(typed)]
    if re.match("https?://", typed, re.IGNORECASE):
        token = re.sub("^bearer +", "", hidden, flags=re.IGNORECASE)
        if not all("!" <= character <= "~" for character in typed + token):
            raise InputError("An address or a token has no spaces or accents. Copy it again.")
        return Launch(typed, token, secrets=_longest_first([token, *found]))
    if not may_start:
        raise InputError("This shared server starts no program. Give an address that is listed for it.")
    if typed.startswith(("{", '"mcpServers"')):
        raise InputError("That is a client's settings. Type its `command` and `args` on one line instead.")
    words, variables = _words(typed), []
    while words and (pair := _VARIABLE.fullmatch(words[0])):
        variables.append((pair[1], pair[2]))
        del words[0]
    found += [value for name, value in variables if _NAMES_A_SECRET.search(name)]
    for word in _words(hidden):
        if not (pair := _VARIABLE.fullmatch(word)):
            raise InputError("Write a command's secrets as NAME=value, with spaces between them.")
        variables.append((pair[1], pair[2]))
        found.append(pair[2])
    if not words:
        raise InputError("Type the server's command, or an address that begins with http.")
    if sign := _SHELL_SIGNS.intersection(words):
        raise InputError(f"The command is not run by a shell, so {min(sign)} has no meaning. Use a script.")
    words = [os.path.expanduser(word) for word in words]
    if not (program := shutil.which(words[0])):
        raise InputError(f"There is no program called {words[0][:80]!r}. Install it, or give its whole path.")
    return Launch(command=(program, *words[1:]), variables=tuple(variables), secrets=_longest_first(found))


def _words(line: str) -> list[str]:
    try:
        # On Windows a backslash parts folders, and escapes nothing.
        return shlex.split(line.replace("\\", "\\\\") if os.sep == "\\" else line.replace("\\\n", " "))
    except ValueError:
        raise InputError("A quotation mark is opened and never closed. Close it.") from None


def _longest_first(secrets: list[str]) -> tuple[str, ...]:
    return tuple(sorted({each for each in secrets if len(each) >= _SHORTEST_SECRET}, key=len, reverse=True))
