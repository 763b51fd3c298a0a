"""What each family of models adds around a request's text. The evidence: docs/counting-and-cost.md."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from playground.core.model import Model
from playground.tokens.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Family:
    """Its whole numbers are tokens."""

    name: str
    vocabulary: Vocabulary = "o200k_base"
    """The model's own, or the stand-in for one that is not public."""
    exact: bool = False
    """Recordings show that plain messages are counted exactly."""
    scale: float = 1
    """The model's tokens for each of the stand-in's."""
    priming: int = 3
    per_message: int = 4
    """The role and the markers around it."""
    per_reply: int = 0
    """Added to an assistant message that calls no tool."""
    per_name: int = 1
    per_call: int = 3
    """The markers around a tool call and its result."""
    parallel: int = 0
    """Added once to a message that makes several calls."""
    per_parallel_call: int = 0
    definitions: Literal["namespace", "json"] = "json"
    """How the model is shown its tools."""
    tools_alone: int = 20
    """The wrapping of the definitions in a request with no system message."""
    tools_with_system: int = 16


GPT_4O = Family(
    "gpt-4o",
    exact=True,
    definitions="namespace",
    tools_alone=9,
    tools_with_system=5,
    parallel=10,
    per_parallel_call=5,
)
GPT_4 = replace(GPT_4O, name="gpt-4", vocabulary="cl100k_base", exact=False)
GPT_5 = Family(
    "gpt-5", priming=2, per_reply=2, per_call=9, definitions="namespace", tools_alone=91, tools_with_system=90
)
GPT_5_RESPONSES = replace(GPT_5, name="gpt-5 responses", tools_alone=9, tools_with_system=8)
O_SERIES = replace(GPT_5, name="o-series", per_reply=0)
O1_MINI = replace(O_SERIES, name="o1-mini", priming=10)
CLAUDE = Family("claude", per_call=45, tools_alone=320, tools_with_system=320)
NEWER_CLAUDE = replace(CLAUDE, name="newer claude", scale=1.3)
GEMINI = Family("gemini", priming=0, per_message=1, tools_alone=0, tools_with_system=0)
DEEPSEEK = Family("deepseek", priming=2, per_message=1, per_call=30, tools_alone=250, tools_with_system=250)
OTHER = Family("other", per_message=5)

_BY_NAME = (
    (r"(chat)?gpt-4o|gpt-4\.[15]", GPT_4O),
    (r"gpt-4|gpt-3\.?5", GPT_4),
    (r"gpt-[5-9]|gpt-chat|codex", GPT_5),
    (r"o1-(mini|preview)", O1_MINI),
    (r"o\d(-|$)", O_SERIES),
    (r"claude-(opus-4[.-][78]\b|[a-z]+-[5-9]|[5-9]|mythos)", NEWER_CLAUDE),
    (r"claude", CLAUDE),
    (r"gemini", GEMINI),
    (r"deepseek", DEEPSEEK),
)
_BY_PROVIDER = {"anthropic": CLAUDE, "gemini": GEMINI, "deepseek": DEEPSEEK}
# Search, audio and fine-tuned variants share the vocabulary, but no recording shows what they add.
_RECORDED = re.compile(r"(gpt-4o(-mini)?|gpt-4\.1(-mini|-nano)?|gpt-4\.5-preview)(-\d{4}-\d\d-\d\d)?")


def family_of(model: Model) -> Family:
    """Goes by the name, so a gateway's `openai/gpt-4o` is counted as gpt-4o is, though never exactly."""
    name = model.name.lower()
    bare = name.rpartition("/")[2].removeprefix("ft:")
    family = next(
        (family for pattern, family in _BY_NAME if re.match(pattern, bare)),
        _BY_PROVIDER.get(model.provider, OTHER),
    )
    if family is GPT_5 and model.provider == "openai-responses":
        return GPT_5_RESPONSES
    if family.exact and not (model.provider == "openai" and _RECORDED.fullmatch(name)):
        return replace(family, exact=False)
    return family
