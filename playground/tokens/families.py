"""What each family of models adds around the text of a request. docs/counting-and-cost.md has the evidence."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from playground.core.model import Model
from playground.tokens.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Family:
    """All numbers are tokens."""

    name: str
    vocabulary: Vocabulary = "o200k_base"
    """The model's own, or the stand-in for one that is not public."""
    exact: bool = False
    """Recordings show that plain messages are counted exactly."""
    priming: int = 3
    per_message: int = 4
    """The role and the markers around it."""
    per_reply: int = 0
    """Added to an assistant message that calls no tool."""
    per_name: int = 1
    per_call: int = 3
    per_result: int = 0
    parallel: int = 0
    """Added once to a message that makes several calls."""
    per_parallel_call: int = 0
    definitions: Literal["namespace", "json"] = "json"
    """How the model is shown its tools."""
    tools_alone: int = 20
    """The wrapping of the definitions in a request with no system message."""
    tools_with_system: int = 16


GPT_4O = Family("gpt-4o", exact=True, definitions="namespace", tools_alone=8, tools_with_system=3)
GPT_4 = replace(GPT_4O, name="gpt-4", vocabulary="cl100k_base", exact=False)
GPT_5 = Family(
    "gpt-5", priming=2, per_reply=2, per_call=8, definitions="namespace", tools_alone=89, tools_with_system=89
)
O_SERIES = replace(GPT_5, name="o-series", per_reply=0)
O1_MINI = replace(O_SERIES, name="o1-mini", priming=10)
CLAUDE = Family("claude", tools_alone=500, tools_with_system=500)
GEMINI = Family("gemini", priming=0, per_message=1, tools_alone=0, tools_with_system=0)
DEEPSEEK = Family("deepseek", priming=2, per_message=2)
OTHER = Family("other", per_message=5)

_BY_NAME = (
    (r"(chat)?gpt-4o|gpt-4\.[15]", GPT_4O),
    (r"gpt-4|gpt-3\.?5", GPT_4),
    (r"gpt-[5-9]|gpt-chat|codex", GPT_5),
    (r"o1-(mini|preview)", O1_MINI),
    (r"o\d(-|$)", O_SERIES),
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
    if family.exact and not (model.provider == "openai" and _RECORDED.fullmatch(name)):
        return replace(family, exact=False)
    return family
