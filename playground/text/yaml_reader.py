"""YAML for lessons and experiments. Values are read as typed: `no`, `007` and `12:30` stay text."""

import json
import re
from typing import Any

import yaml

from playground.core.errors import InputError

_MAX_DEPTH = 40
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_HASH_IN_TEXT = re.compile(r" #(?:[^\s#]| \d)")
"""As in "order #4471". A comment that is meant as one has a space on both sides, or more before it."""
_NOT_TEXT = re.compile(r"[\d.]+|true|false|\S+:\S+", re.IGNORECASE)
_NEVER_SENT = ("name", "id", "title", "policy", "model")
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(text: str, *, nulls: bool = True) -> Any:
    """Without `nulls`, a blank, `null` and `~` stay text too."""
    try:
        _check_shape(text)
        node = yaml.compose(text, _Loader)
        _check_comments(node, _LINE_BREAK.split(text.removeprefix("\ufeff")))
        return node and _plain(node, nulls)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet its own limit first.
            raise _too_deep(line) from None
        raise InputError(
            f"Line {line:,} is not valid YAML: {error.problem}. "
            "Indent with spaces, and put quotes around text that holds a colon or starts with a sign."
        ) from None
    except (yaml.YAMLError, ValueError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"This is not valid YAML: {str(error).splitlines()[0]}.") from None


def _check_shape(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            raise InputError(
                f"Line {line:,} uses a YAML alias. Write the value out, or quote text that starts with *."
            )
        if depth > _MAX_DEPTH:
            raise _too_deep(line)


def _check_comments(node: yaml.Node | None, lines: list[str], is_sent: bool = False) -> None:
    """YAML would cut "What is order #4471 about?" short, and say nothing."""
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if is_sent or key.value not in _NEVER_SENT:
                _check_comments(value, lines, key.value == "vars")
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_comments(item, lines)
    elif isinstance(node, yaml.ScalarNode) and not node.style and not _NOT_TEXT.fullmatch(node.value):
        line, column = node.end_mark.line, node.end_mark.column
        if line < len(lines) and _HASH_IN_TEXT.match(lines[line], column):
            raise InputError(
                f"Line {line + 1:,}: # begins a comment in YAML, so {lines[line][column:].strip()[:40]!r} "
                "would be left out. Put quotes around the whole value, or two spaces before a real comment."
            )


def _too_deep(line: int) -> InputError:
    return InputError(f"Line {line:,} is nested more than {_MAX_DEPTH} deep, which is the limit.")


def _plain(node: yaml.Node, nulls: bool = True) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, nulls) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return None if nulls and node.tag.endswith(":null") else node.value
    fields: dict[str, Any] = {}
    for key, value in node.value:
        if isinstance(key, yaml.MappingNode):
            raise InputError(
                f"Line {key.start_mark.line + 1:,}: put quotes around text that starts with {{{{."
            )
        if (name := str(key.value)) in fields:
            raise InputError(
                f"Line {key.start_mark.line + 1:,} gives {name[:40]} again. Give it once, with a list."
            )
        fields[name] = (
            _schemas(value) if name in ("schema", "output_schema", "extra") else _plain(value, nulls)
        )
    return fields


def _schemas(node: yaml.Node) -> Any:
    """As JSON text. Here, and only here, 3 and true must be a number and a boolean."""
    if isinstance(node, yaml.MappingNode):
        return json.dumps(yaml.SafeLoader("").construct_document(node), default=str)
    return [_schemas(item) for item in node.value] if isinstance(node, yaml.SequenceNode) else _plain(node)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        # YAML reads these three as line breaks unless they are escaped.
        style = '"' if set(text) & set("\x85\u2028\u2029") else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def write_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=110)
