"""The optional rule that sends short, simple turns to a cheaper model."""

import re

from playground.core.settings import Routing
from playground.text.wording import counted

_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")
_DEMANDING = re.compile(
    r"```|\b(?:why|explain|analy[sz]e|compare|design|debug|prove|refactor|implement|write|plan)\b"
    r"|step by step|为什么|解释|分析|比较|设计|证明|实现|写",
    re.IGNORECASE,
)


def reason_to_route(question: str, routing: Routing) -> str:
    """Why this turn may go to the cheaper model; empty if it may not."""
    words = len(_WORD.findall(question))
    if not 0 < words <= routing.max_words or _DEMANDING.search(question):
        return ""
    return (
        f"Routed to {routing.model}: the message has {counted(words, 'word')} "
        f"(the limit is {routing.max_words}) and asks for no code, writing or reasoning."
    )
