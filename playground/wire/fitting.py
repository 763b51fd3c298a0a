"""Fits a request's parameters and tools to what its model takes, by the table of families."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.core.extra import kept_for
from playground.core.model import Model
from playground.core.request import (
    DEFAULT_REPLY_LIMIT,
    EFFORTS,
    TOOL_MODES,
    Effort,
    Parameters,
    Request,
    Tool,
)
from playground.families import Family, family_of
from playground.text.loose_json import Json, compact, json_object
from playground.wire.changes import Adjustment, Adjustments

COMBINATORS = ("anyOf", "oneOf", "allOf")
_MAPS = ("properties", "$defs", "definitions")
_GEMINI_KEYS = {"any_of": "anyOf", "min_items": "minItems", "max_items": "maxItems"}


def subschemas(schema: Any) -> Iterator[Json]:
    """The schema and each one inside it. The caller may change one before those inside it are visited."""
    if isinstance(schema, list):
        for each in schema:
            yield from subschemas(each)
    elif isinstance(schema, dict):
        yield schema
        for name in _MAPS:
            if isinstance(schema.get(name), dict):
                yield from subschemas(list(schema[name].values()))
        for name in ("items", "prefixItems", "additionalProperties", *COMBINATORS):
            yield from subschemas(schema.get(name))


def objects_in(schema: Json) -> list[Json]:
    return [each for each in subschemas(schema) if each.get("type") == "object" or "properties" in each]


def can_be_strict(schema: Json) -> bool:
    """OpenAI enforces a schema only if its objects are closed and all their properties are required."""
    return schema.get("type") == "object" and all(
        each.get("additionalProperties") is False
        and all(name in _listed(each.get("required")) for name in _mapping(each.get("properties")))
        for each in objects_in(schema)
    )


def without_root_combinators(schema: Json) -> Json:
    """One object with every branch's properties. The rule that is lost is given to the model in words."""
    rule = {name: schema[name] for name in COMBINATORS if name in schema}
    flat = {key: value for key, value in schema.items() if key not in rule} | {"type": "object"}
    properties, required = dict(_mapping(flat.get("properties"))), list(_listed(flat.get("required")))
    for name, branches in rule.items():
        for branch in (_resolved(each, schema) for each in _listed(branches)):
            for key, value in _mapping(branch.get("properties")).items():
                if key not in _mapping(flat.get("properties")) and properties.get(key, value) != value:
                    value = {"anyOf": [properties[key], value]}
                properties[key] = _mapping(flat.get("properties")).get(key, value)
            if name == "allOf":
                required += [key for key in _listed(branch.get("required")) if key not in required]
    words = f"{flat.get('description', '')} The arguments must also match {compact(rule)}.".strip()
    return (
        flat | {"properties": properties, "description": words} | ({"required": required} if required else {})
    )


def from_gemini(schema: Json) -> Json:
    """Changes it in place. Gemini's own dialect writes STRING for string, and any_of for anyOf."""
    for each in subschemas(schema):
        if isinstance(each.get("type"), str):
            each["type"] = each["type"].lower()
        for theirs in [key for key in each if key in _GEMINI_KEYS]:
            each[_GEMINI_KEYS[theirs]] = each.pop(theirs)
    return schema


def in_capitals(schema: Json) -> Json:
    """Changes it in place, back to Gemini's names for types."""
    for each in subschemas(schema):
        if isinstance(each.get("type"), str):
            each["type"] = each["type"].upper()
    return schema


def _resolved(branch: Any, root: Json) -> Json:
    reference = _mapping(branch).get("$ref")
    if isinstance(reference, str) and reference.startswith("#/"):
        branch = root
        for step in reference[2:].split("/"):
            branch = _mapping(branch).get(step)
    return _mapping(branch)


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


BUDGETS: dict[Effort, int] = dict(zip(EFFORTS, (0, 1024, 2048, 8192, 16_384, 24_576, 24_576), strict=True))
"""Our own scale between efforts and thinking tokens. Gemini 2.5 Flash takes no more than the last."""
USUAL_REASONING = BUDGETS["medium"]
_LEAST_ANTHROPIC_BUDGET = 1024
_LEAST_RESPONSES_LIMIT = 16


def fitted(request: Request, changes: Adjustments) -> Request:
    model, family = request.model, family_of(request.model)
    parameters = _without_reasoning_if_needed(request, family, changes)
    parameters = _fit_reasoning(parameters, model, family, changes)
    parameters = _fit_sampling(parameters, family, changes)
    parameters = _fit_logprobs(parameters, request, family, changes)
    parameters = _fit_limit(parameters, request, changes)
    parameters = _fit_tool_choice(parameters, request, family, changes)
    parameters = _fit_output_schema(parameters, model, family, changes)
    tools = tuple(_fit_tool(tool, model, family, changes) for tool in request.tools)
    return replace(request, parameters=parameters, tools=tools)


def reasoning_tokens(request: Request) -> int | None:
    """How many to allow for, once the request is fitted. None if we do not know whether the model reasons."""
    family, changes = family_of(request.model), Adjustments()
    sent = _fit_reasoning(
        _without_reasoning_if_needed(request, family, changes), request.model, family, changes
    )
    if sent.thinking_budget is not None:
        return sent.thinking_budget
    if sent.effort:
        return BUDGETS[sent.effort]
    if family.reasons_by_default:
        return USUAL_REASONING
    return None if family.efforts is None else 0


def _without_reasoning_if_needed(request: Request, family: Family, changes: Adjustments) -> Parameters:
    """Tools outrank a chosen effort. A temperature outranks only the model's own default."""
    asked = request.parameters
    can_stop = "none" in (family.efforts or ())
    if asked.effort == "none" and can_stop:
        return asked
    if request.tools and family.chat_tools_need_no_reasoning and request.model.provider == "openai":
        changes.note(
            Adjustment.TOOLS_STOP_REASONING if can_stop else Adjustment.TOOLS_REFUSED, request.model.name
        )
        return replace(asked, effort="none", thinking_budget=None) if can_stop else asked
    by_default = family.reasons_by_default and asked.effort is None and asked.thinking_budget is None
    samples = asked.top_p is not None or asked.temperature not in (None, 1 if asked.extra else None)
    if samples and by_default and can_stop and family.sampling == "without_reasoning":
        changes.note(Adjustment.SAMPLING_STOPS_REASONING)
        return replace(asked, effort="none")
    return asked


def _fit_reasoning(asked: Parameters, model: Model, family: Family, changes: Adjustments) -> Parameters:
    effort, budget, efforts = asked.effort, asked.thinking_budget, family.efforts
    if efforts == ():
        changes.note(Adjustment.NO_REASONING, times=effort not in (None, "none") or bool(budget))
        return replace(asked, effort=None, thinking_budget=None)
    in_tokens = model.protocol in ("anthropic", "gemini")
    if budget is not None and not _takes_budget(budget, model, family):
        if effort is None:
            effort = next((each for each in EFFORTS if BUDGETS[each] >= budget), "high")
            changes.note(Adjustment.BUDGET_AS_EFFORT)
        else:
            changes.note(Adjustment.KEY_DROPPED, "thinking_budget")
        budget = None
    if effort and efforts and effort not in efforts:
        wanted = EFFORTS.index(effort)
        taken = [each for each in EFFORTS if each in efforts and each != "none"]
        effort = min(taken, key=lambda each: abs(EFFORTS.index(each) - wanted))
        changes.note(Adjustment.EFFORT_NEAREST, effort)
    if effort and in_tokens and (effort == "none" or not family.takes_effort):
        if budget is None and effort != "none":
            changes.note(Adjustment.EFFORT_AS_BUDGET, f"{BUDGETS[effort]:,}")
        elif budget is not None:
            changes.note(Adjustment.KEY_DROPPED, "effort")
        budget = BUDGETS[effort] if budget is None else budget
        effort = None
    if effort and budget is not None and model.protocol != "anthropic":  # The others refuse both at once.
        changes.note(Adjustment.KEY_DROPPED, "thinking_budget")
        budget = None
    if model.protocol == "anthropic" and budget and budget < _LEAST_ANTHROPIC_BUDGET:
        changes.note(Adjustment.BUDGET_RAISED, f"{(budget := _LEAST_ANTHROPIC_BUDGET):,}")
    return replace(asked, effort=effort, thinking_budget=budget)


def _takes_budget(budget: int, model: Model, family: Family) -> bool:
    if model.protocol not in ("anthropic", "gemini"):
        return model.provider == "openrouter" and budget > 0
    return family.efforts is None or (family.takes_budget if budget else "none" in family.efforts)


def _fit_sampling(asked: Parameters, family: Family, changes: Adjustments) -> Parameters:
    budget = asked.thinking_budget
    reasons = family.reasons(asked.effort) if budget is None else budget > 0
    if family.sampling == "always" or (family.sampling == "without_reasoning" and not reasons):
        return asked
    change = Adjustment.SAMPLING if family.sampling == "never" else Adjustment.SAMPLING_WHILE_REASONING
    usual = 1 if family.sampling == "without_reasoning" else None  # The default is always accepted.
    temperature = asked.temperature if asked.temperature == usual else None
    changes.note(change, "temperature", times=temperature != asked.temperature)
    changes.note(change, "top_p", times=asked.top_p is not None)
    return replace(asked, temperature=temperature, top_p=None)


def _fit_logprobs(asked: Parameters, request: Request, family: Family, changes: Adjustments) -> Parameters:
    if asked.logprobs is None:
        return asked
    if family.maker == "anthropic" or request.model.protocol == "anthropic":
        why = "this model gives none"
    elif family.maker == "openai" and family.reasons(asked.effort):
        why = "this model gives none while it reasons"
    elif request.tools and request.model.is_local:
        why = "llama.cpp gives none beside tools"
    else:  # With no alternatives, some servers leave out the token's own probability too.
        return replace(asked, logprobs=max(1, asked.logprobs))
    changes.note(Adjustment.NO_LOGPROBS, why)
    return replace(asked, logprobs=None)


def _fit_limit(asked: Parameters, request: Request, changes: Adjustments) -> Parameters:
    limit, budget, model = asked.reply_limit, asked.thinking_budget, request.model
    if model.protocol == "anthropic" and limit is None:
        limit = DEFAULT_REPLY_LIMIT + (reasoning_tokens(request) or 0)
        changes.note(Adjustment.LIMIT_ADDED, f"{limit:,}")
    if limit and budget and limit <= budget and model.protocol != "gemini":
        changes.note(Adjustment.LIMIT_ABOVE_BUDGET, f"{(limit := limit + budget):,}")
    if model.protocol == "openai-responses" and limit and limit < _LEAST_RESPONSES_LIMIT:
        changes.note(Adjustment.LIMIT_RAISED, limit := _LEAST_RESPONSES_LIMIT)
    return replace(asked, reply_limit=limit)


def _fit_tool_choice(asked: Parameters, request: Request, family: Family, changes: Adjustments) -> Parameters:
    choice, protocol = asked.tool_choice, request.model.protocol
    forced = choice not in ("", "auto", "none")
    others = bool(kept_for(protocol, asked.extra).get("tools"))
    if choice and not (request.tools or others) and (forced or protocol != "openai-responses"):
        changes.note(Adjustment.CHOICE_WITHOUT_TOOLS)
        return replace(asked, tool_choice="")
    if forced and (not family.forced_tool_choice or (protocol == "anthropic" and asked.thinking_budget)):
        changes.note(Adjustment.CHOICE_NOT_FORCED)
        return replace(asked, tool_choice="auto")
    if forced and not others and choice not in (*TOOL_MODES, *(tool.name for tool in request.tools)):
        changes.note(Adjustment.CHOICE_UNKNOWN, choice[:64])
    return asked


def _fit_output_schema(asked: Parameters, model: Model, family: Family, changes: Adjustments) -> Parameters:
    if not asked.output_schema:
        return asked
    changes.note(Adjustment.SCHEMA_REFUSED, times=not family.output_schema)
    schema = json.loads(asked.output_schema)
    for each in objects_in(schema) if model.protocol == "anthropic" else ():
        if "additionalProperties" not in each:
            changes.note(Adjustment.SCHEMA_CLOSED)
            each["additionalProperties"] = False
    return replace(asked, output_schema=compact(schema))


def _fit_tool(tool: Tool, model: Model, family: Family, changes: Adjustments) -> Tool:
    if tool.extra and tool.extra.protocol != model.protocol:
        changes.note_dropped(tool.extra)
        tool = replace(tool, extra=None)
    if family.root_combinators or not any(name in tool.parameters for name in COMBINATORS):
        return tool
    schema = json_object(tool.parameters) or {}
    if not any(name in schema for name in COMBINATORS):
        return tool
    changes.note(Adjustment.SCHEMA_FLATTENED, tool.name[:64])
    return replace(tool, parameters=compact(without_root_combinators(schema)), strict=tool.strict and None)
