"""Small things that every format has in its own spelling: roles, times and a tool's output."""

import re
from datetime import UTC, datetime

from playground.core.errors import InputError
from playground.core.message import Attachment, Role
from playground.text.loose_json import as_text

_SPEAKERS: dict[Role, str] = {
    "system": "system, system prompt, 系统, 系統",
    "developer": "developer, 开发者, 開發者",
    "user": "user, human, 用户, 用戶, 使用者, 人类, 人類",
    "assistant": "assistant, ai, bot, chatbot, gpt, chatgpt, claude, gemini, "
    "助手, 助理, ai助手, 机器人, 機器人",
    "tool": "tool, 工具",
}
_LOOSE_SPEAKERS: dict[Role, str] = {
    "user": "you, me, customer, client, prompter, q, question, 我, 问, 問, 客户, 客戶, 顾客",
    "assistant": "model, agent, support, a, answer, bing, bard, copilot, deepseek, 答, 模型, 客服",
    "tool": "function, observation, function_response, tool_result, tool_response",
}
SPEAKERS = {name: role for role, names in _SPEAKERS.items() for name in names.split(", ")}
LOOSE_SPEAKERS = {name: role for role, names in _LOOSE_SPEAKERS.items() for name in names.split(", ")}
"""Words that name a speaker where one is expected, but that open ordinary lines too."""

MODEL_NAME = (
    r"(?:[\w-]{1,30}/)?(?:(?:chat)?gpt|claude|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|grok|kimi|glm"
    r"|phi(?=-?\d)|o[1-9]|sonnet(?=[ -]\d)|opus(?=[ -]\d)|haiku(?=[ -]\d))"
    r"(?:[-\d][\w.-]{0,40})?(?:[ ](?:[vr]?\d[\w.]{0,8}|opus|sonnet|haiku|pro"
    r"|flash|mini|turbo|large|code)){0,3}"
)
_MODEL_NAME = re.compile(MODEL_NAME)
_YEAR_5000 = 1e11


def find_role(name: str) -> Role | None:
    name = name.strip().rstrip(":：").lower()
    role = SPEAKERS.get(name) or LOOSE_SPEAKERS.get(name)
    return role or ("assistant" if _MODEL_NAME.fullmatch(name) else None)


def read_role(name: object, place: str) -> Role:
    if role := find_role(name) if isinstance(name, str) else None:
        return role
    fault = f"has the role {str(name)[:40]!r}" if name else "has no role"
    raise InputError(f"{place} {fault}. Use system, developer, user, assistant or tool.")


def read_time(value: object) -> float | None:
    """Unix seconds, from those, a finer unit of them, or ISO 8601. Anything else is no time."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        seconds = float(value)
    except OverflowError:
        return None
    except ValueError:
        try:
            moment = datetime.fromisoformat(str(value).strip())
        except ValueError:
            return None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    in_each_unit = (seconds / per_second for per_second in (1, 1e3, 1e6, 1e9))
    return next((each for each in in_each_unit if 0 < each < _YEAR_5000), None)


def text_of_blocks(value: object) -> str:
    """A tool's output: text, or a list of blocks that mostly hold some."""
    if not isinstance(value, list):
        return as_text(value)
    return "\n".join(_text_of_block(block) for block in value)


def _text_of_block(block: object) -> str:
    if isinstance(block, dict) and "image" in as_text(block.get("type")):
        return Attachment().placeholder
    return as_text(block.get("text", block) if isinstance(block, dict) else block)
