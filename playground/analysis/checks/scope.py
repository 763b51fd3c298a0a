"""Which words of a message the checks may take as the writer's own, and as meant for every reply.

Pasted text, quotations and examples are full of orders that nobody gave the model, so in doubt
words are left out.
"""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator

from playground.text.instructions import Instruction, find_instructions
from playground.text.sentences import sentence_spans

_PLAIN_LABEL = re.compile(
    r"\W*(?:(?:important|system|note|remember|reminder|rules?|instructions?|注意|规则) ?){1,2}[:：]",
    re.IGNORECASE,
)
_MAY_OPEN_A_QUOTATION = re.compile(r"""[:：\n"“「«`<>]|(?<!\w)['‘]""")
_SPEAKS_OF_A_TEXT = re.compile(
    r"\b(?:summari[sz]e|translate|proofread|rewrite|rephrase|review|edit|improve|says?|said|wrote|told|tells"
    r"|following|below|above|e-?mail|memo|letter|prompt|policy|handbook|(?:is|does) th(?:is|at))\b"
    r"|总结|翻译|润色|下面|以下|上面|这[段封句]",
    re.IGNORECASE,
)
_LIMITS_WHAT_FOLLOWS = re.compile(
    r"\b(?:if|when|whenever|unless|once|until|examples?|e\.g|such as|sample|template)\b|例如|示例|如果"
    r"""|^\W*(?:user|assistant|customer|q|a):|^["“>]""",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#.*|<\w[^>]*>|\*\*[^*]+\*\*|.*[:：]\**")
_GENERAL_HEADING = re.compile(
    r"\W*(?:\w+ ){0,8}(?:rules|instructions|guidelines|style|format|tone|role|context|important|规则|要求)\W*",
    re.IGNORECASE,
)


def own_words(text: str) -> str:
    """The opening of a turn, up to where a quotation could begin. Empty if the turn speaks of a text."""
    if _SPEAKS_OF_A_TEXT.search(text):
        return ""
    label = _PLAIN_LABEL.match(text)
    end = _MAY_OPEN_A_QUOTATION.search(text, label.end() if label else 0)
    return text[: end.start()] if end else text


def own_instructions(text: str) -> tuple[Instruction, ...]:
    return find_instructions(own_words(text))


def general_sentences(text: str) -> Iterator[tuple[int, int]]:
    """The spans of a system prompt that stand under no condition, example or heading of a special case."""
    is_general_section, limited_until = True, 0
    for start, stop in sentence_spans(text, clauses=True, code=False):
        sentence = text[start:stop]
        if _LIMITS_WHAT_FOLLOWS.search(sentence):
            line_end = text.find("\n", stop)
            limited_until = len(text) if line_end < 0 else line_end
        if _HEADING.fullmatch(sentence):
            is_general = start == 0 or bool(_GENERAL_HEADING.fullmatch(sentence))
            is_general_section = is_general and start >= limited_until
        if is_general_section and start >= limited_until:
            yield start, stop
