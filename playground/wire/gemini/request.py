"""A Gemini request."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from playground.core.message import Attachment, Message, Part, Text, ToolCall, ToolResult
from playground.core.model import Model
from playground.core.parameters import Parameters
from playground.core.request import Request, Tool
from playground.wire.arrange import Rules, arguments_object, pieces, turns
from playground.wire.changes import Change, Changes
from playground.wire.fields import Fields, Json, compact, numbered, present
from playground.wire.reading import call_of, messages_of, role_of, schema_of, tool_of

RULES = Rules(call_id=re.compile(r".{1,64}"), takes_turns=True)
SIGNATURE = "thoughtSignature"
NO_SIGNATURE = "skip_thought_signature_validator"
_MODEL_IN_PATH = re.compile(r"models/([^/:?]+)")
_BEFORE_SIGNATURES = re.compile(r"gemini-[12]\b")


def write(request: Request, messages: list[Message], changes: Changes) -> Json:
    system = [{"text": message.text} for message in messages if message.is_instruction]
    changes.note(Change.SYSTEM_FIELD, "systemInstruction", times=len(system))
    signs = not _BEFORE_SIGNATURES.search(request.model.name)
    said = turns(messages[len(system) :], lambda message: _parts(message, signs, changes), changes)
    changes.note(Change.MODEL_ROLE, times=len(said) > 1)
    changes.note(Change.STRICT, times=any(tool.strict for tool in request.tools))
    declarations = [
        present(name=tool.name, description=tool.description or None, parametersJsonSchema=schema_of(tool))
        for tool in request.tools
    ]
    return present(
        systemInstruction={"parts": system} if system else None,
        contents=[{"role": "model" if by_model else "user", "parts": parts} for by_model, parts in said],
        tools=[{"functionDeclarations": declarations}] if declarations else None,
        generationConfig=present(
            maxOutputTokens=request.parameters.reply_limit, temperature=request.parameters.temperature
        )
        or None,
    )


def _parts(message: Message, signs: bool, changes: Changes) -> list[Json]:
    if message.role == "tool" and (result := message.tool_result):
        response = {"error" if result.is_error else "output": result.content}
        return [{"functionResponse": {"id": result.call_id, "name": result.name, "response": response}}]
    parts = []
    for states, piece in pieces(message):
        part: Json = {"text": piece}
        if isinstance(piece, ToolCall):
            call = {"id": piece.id, "name": piece.name, "args": arguments_object(piece, changes)}
            part = {"functionCall": call}
        if states and SIGNATURE in states[-1]:
            part[SIGNATURE] = states[-1][SIGNATURE]
        elif signs and message.tool_calls and piece is message.tool_calls[0]:  # Only the first is signed.
            changes.note(Change.UNSIGNED, SIGNATURE)
            part[SIGNATURE] = NO_SIGNATURE
        parts.append(part)
    return parts


def for_counting(body: Json, model_name: str) -> Json:
    return {"generateContentRequest": {"model": f"models/{model_name.removeprefix('models/')}", **body}}


def read(body: Fields, path: str, whole: bool) -> Request:
    if isinstance(body.get("systemInstruction"), str):
        messages = [Message.of("system", body.text("systemInstruction"))]
    else:
        messages = messages_of("system", _read_parts(body.child("systemInstruction")), whole)
    for turn in numbered(_listed(body, "contents", required=True), "Message"):
        if "parts" not in turn:
            raise turn.wrong("parts", "a list")
        messages += messages_of(role_of(turn, "user"), _read_parts(turn), whole)
    in_path = _MODEL_IN_PATH.search(path)
    settings = body.child("generationConfig")
    return Request(
        Model("gemini", unquote(in_path[1]) if in_path else body.text("model").removeprefix("models/")),
        tuple(messages),
        tuple(
            _read_tool(declaration)
            for tool in numbered(_listed(body, "tools"), "Tool")
            for declaration in tool.each("functionDeclarations", "function")
        ),
        Parameters(
            reply_limit=settings.count("maxOutputTokens"),
            temperature=settings.number("temperature"),
        ),
    )


def _listed(holder: Fields, name: str, required: bool = False) -> list[Any]:
    """Gemini takes a lone object wherever it takes a list."""
    return [holder.get(name)] if isinstance(holder.get(name), dict) else holder.sequence(name, required)


def _read_parts(turn: Fields) -> list[Part]:
    # Google's Python library takes bare text for a part, or for the whole list.
    given = [turn.get("parts")] if isinstance(turn.get("parts"), str) else _listed(turn, "parts")
    objects = [{"text": part} if isinstance(part, str) else part for part in given]
    parts = (_read_part(part) for part in numbered(objects, f"{turn.place}, part"))
    return [part for part in parts if part]


def _read_part(part: Fields) -> Part | None:
    if part.get("text") is not None:
        return Text(text) if (text := part.text("text")) and not part.get("thought") else None
    if part.get("functionCall"):
        call = part.child("functionCall")
        return call_of(call.label("id"), call, "args")
    if part.get("functionResponse"):
        return _read_result(part.child("functionResponse"))
    for name in ("inlineData", "fileData"):
        if part.get(name):
            media = part.child(name).word("mimeType").partition("/")[0]
            return Attachment(media if media in ("image", "audio", "video") else "file")
    for name, field in (("executableCode", "code"), ("codeExecutionResult", "output")):
        if part.get(name):
            return Text(part.child(name).text(field))
    if any(name in part for name in (SIGNATURE, "thought", "toolCall", "toolResponse")):
        return None
    raise part.wrong("text", "text")


def _read_result(result: Fields) -> ToolResult:
    response = result.get("response")
    only = next(iter(response)) if isinstance(response, dict) and len(response) == 1 else ""
    plain = only in ("output", "error") and isinstance(response[only], str)
    content = response[only] if plain else result.json("response")
    return ToolResult(result.label("id"), content, result.text("name"), only == "error")


def _read_tool(declaration: Fields) -> Tool:
    if declaration.get("parameters") is None:
        return tool_of(declaration, "parametersJsonSchema")
    tool = tool_of(declaration)
    return replace(tool, parameters=compact(_with_lower_case_types(tool.schema)))


def _with_lower_case_types(schema: Any) -> Any:
    """Gemini's own schema dialect writes STRING where JSON Schema has string."""
    if isinstance(schema, list):
        return [_with_lower_case_types(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: value.lower() if key == "type" and isinstance(value, str) else _with_lower_case_types(value)
        for key, value in schema.items()
    }
