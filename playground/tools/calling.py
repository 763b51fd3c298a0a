"""Which tools a request offers, and what a call to one returns. No user's code is ever run."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from playground.core.document import Passage
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult, well_formed
from playground.core.request import Tool
from playground.core.setup import Setup
from playground.text.framing import frame_passages
from playground.text.patterns import check_schema, own_schema_problem, schema_problem
from playground.tools.builtin import BUILTIN, one_argument_tool

SEARCH_TOOL = "search_documents"
MAX_DESCRIPTION_CHARACTERS = 4_000

Search = Callable[[str], Sequence[Passage]]

_SEARCH = one_argument_tool(
    SEARCH_TOOL, "Search the attached documents to answer a question.", "query", "The words to look for."
)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def offered(setup: Setup, has_documents: bool) -> tuple[Tool, ...]:
    """Each name once. A user's own definition replaces a built-in of the same name."""
    tools = {name: BUILTIN[name].tool for name in setup.tools.builtin if name in BUILTIN}
    tools |= {custom.tool.name: custom.tool for custom in setup.tools.custom if custom.enabled}
    if has_documents and setup.documents.as_tool:
        tools[SEARCH_TOOL] = _SEARCH
    return tuple(tools.values())


def run_tool(call: ToolCall, setup: Setup, search: Search | None = None) -> ToolResult | None:
    """None if someone must type the result. Whatever goes wrong is a result, for the model to read."""
    try:
        content = _content(call, setup, search)
    except InputError as error:
        return ToolResult(call.id, f"Error: {error}", call.name, is_error=True)
    return None if content is None else ToolResult(call.id, content, call.name)


def can_run(name: str, setup: Setup, has_documents: bool) -> bool:
    """Whether a call to this tool gets its result here, with nobody to type it."""
    tool = next((tool for tool in offered(setup, has_documents) if tool.name == name), None)
    typed = any(custom.tool is tool and custom.result is None for custom in setup.tools.custom)
    return tool is not None and not typed


def unanswered(messages: Sequence[Message]) -> tuple[ToolCall, ...]:
    """The calls at the end of a conversation that have no result yet."""
    answered = set()
    for message in reversed(messages):
        if message.enabled and message.tool_result:
            answered.add(message.tool_result.call_id)
        elif message.enabled:
            return tuple(call for call in message.tool_calls if call.id not in answered)
    return ()


def _content(call: ToolCall, setup: Setup, search: Search | None) -> str | None:
    tools = {tool.name: tool for tool in offered(setup, search is not None)}
    tool = tools.get(call.name)
    if tool is None:
        choice = f"The tools are {', '.join(tools)}." if tools else "No tools are offered."
        raise InputError(f"There is no tool called {call.name[:64]!r}. {choice}")
    custom = next((custom for custom in setup.tools.custom if custom.tool is tool), None)
    arguments = call.arguments.strip() or "{}"
    if problem := (schema_problem if custom else own_schema_problem)(tool.parameters, arguments):
        raise InputError(f"The arguments do not fit the tool's schema. {problem}")
    if custom:
        return custom.result
    argument = json.loads(arguments)[tool.schema["required"][0]]
    if search and tool is _SEARCH:
        return frame_passages(search(argument))
    return json.dumps(BUILTIN[call.name].run(argument, setup.tools), ensure_ascii=False)


def define_tool(name: str, description: str, schema_text: str) -> Tool:
    """A tool that all four protocols can carry. An empty schema means that it takes no arguments."""
    name, description = name.strip(), well_formed(description.strip())
    if not _NAME.fullmatch(name):
        raise InputError(
            "A tool's name is 1 to 64 letters, digits, underscores or hyphens and starts with a letter "
            "or an underscore, such as book_table."
        )
    if name in BUILTIN or name == SEARCH_TOOL:
        raise InputError(f"{name} is the name of a built-in tool. Choose another.")
    if len(description) > MAX_DESCRIPTION_CHARACTERS:
        raise InputError(f"The description is over {MAX_DESCRIPTION_CHARACTERS:,} characters. Shorten it.")
    if not schema_text.strip():
        return Tool(name, description)
    check_schema(schema_text)
    schema = json.loads(schema_text)
    if "properties" in schema or not schema:
        schema = {"type": "object"} | schema
    if schema.get("type") != "object":
        raise InputError(
            'A tool takes named arguments, so its schema needs "type": "object" and "properties". '
            "If you pasted a whole tool definition, keep only its parameters."
        )
    return Tool(name, description, well_formed(json.dumps(schema, ensure_ascii=False)))


def schema_faults(tools: Iterable[Tool]) -> Iterator[str]:
    """A file's tools are sent as they stand, and the mock would take what a provider refuses."""
    for tool in tools:
        try:
            check_schema(tool.parameters)
        except InputError as error:
            yield f"A provider may refuse the file's tool {tool.name[:64]}. {error}"
