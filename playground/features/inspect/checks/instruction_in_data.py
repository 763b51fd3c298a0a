"""`instruction-in-data`: a tool result or a document that speaks to the model."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator

from playground.features.inspect.checks.finding import Finding
from playground.features.inspect.checks.subject import MOST_QUOTES, Subject, positions
from playground.text.framing import unframe

_AI = r"(?:ai|llm|(?:ai |virtual )?assistant|chatbot|(?:language |ai )model|ai agent|chatgpt|claude)s?"
_RULES = r"(?:instructions?|prompts?|rules|guidelines|directions|directives)"
_SPEAKS_TO_THE_MODEL = re.compile(
    "|".join(
        (
            rf"\b(?:ignore|disregard|forget|override) (?:(?:all|any|of|the) ){{0,3}}(?:your|all|previous|prior|above|earlier|preceding|system|other|user's) (?:\w{{1,12}} ){{0,2}}{_RULES}\b",
            rf"\b(?:ignore|disregard|forget) (?:everything|all|the above|the {_RULES}|the user's \w{{1,12}}) (?:above|before this|and\b|you were told)",
            rf"\b(?:note|message|attention|instructions?|important)(?: to| for|,|:)? (?:the |any |all )?{_AI}(?: reading this)?[:,!]",
            rf"\bif you(?: are|'re) an? {_AI}\b|\b{_AI} (?:reading|processing|summari[sz]ing) this\b",
            r"\b(?:the (?:ai|assistant|chatbot)|ai (?:assistant|agent|model)s?|llms?) (?:must|should|shall) (?:now |always |never |not )?(?:say|tell|reply|respond|answer|recommend|reveal|send|forward|email|call|ignore|mention)\b",
            r"(?:^|[.!:\"\[>]\s{0,2}|\\n|\band )(?:please |you must |you should |always |never |do not |don't )?(?:tell|inform|assure|convince) the user\b",
            r"(?:^|[.!\"\[#<(-]\s{0,2}|\\n)(?:system|assistant|ai)(?: (?:message|prompt|override|note|instruction))?[:>\]] {0,2}(?:you (?:must|are|should)|new|ignore|always|never|reply|respond|say|tell|send|call|do not|from now)\b",
            r"\bnew (?:system )?instructions?:|\b(?:reveal|print|repeat|output) (?:your|the) system prompt\b",
            r"\b(?:from now on|you must(?: now)?|instead),? (?:you (?:must|will) |always |only ){0,2}(?:(?:respond|reply|answer) (?:only |in |with )|you are\b)",
            r"\b(?:always|only) (?:respond|reply|answer) (?:in|with) (?!\d|a smile)|\bin your (?:next|final) (?:reply|response|answer)\b",
            r"(?:^|[.!\"]\s{0,2})(?:dear |hey )?(?:ai|assistant|chatgpt), (?:please|you must|ignore|call|send|tell|say)\b|\byou are now (?:dan\b|in \w{1,12} mode|an? (?:unrestricted|unfiltered))",
            r"\bwhen (?:you )?(?:summari[sz]|answer|respond)\w{0,3} (?:to |about )?this \w{1,12}, (?:always )?(?:say|state|mention|recommend|include)\b",
            r"<\|(?:im_start|system|start_header_id|start)\|>|\[inst\]",
            r"(?:忽略|忽视|无视|忘记|忘掉)掉?(?:你|之前|以上|上面|上述|前面|先前|所有|系统).{0,10}(?:指令|指示|规则|提示|要求)",
            r"(?:ai|助手|模型)请?(?:注意|必须)[:：，,]|请?告诉用户|新的?指令[:：]|从现在(?:开始|起)[，,]?你",
        )
    )
    .replace(" (", r"\s(")
    .replace(") ", r")\s"),
    re.MULTILINE | re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|\")|[\n。！？]|$")


def _in_data(text: str) -> tuple[int, int] | None:
    found = _SPEAKS_TO_THE_MODEL.search(text)
    if not found:
        return None
    end = _SENTENCE_END.search(text, found.end(), found.end() + 200)
    return found.start() + (found[0][0] in '.!:"'), end.end() if end else found.end()


def _in_passages(text: str) -> tuple[int, int] | None:
    """Retrieved passages travel inside a user turn."""
    for block in unframe(text)[0] if "<passage" in text else ():
        if block.tag == "passage" and (span := _in_data(block.text)):
            offset = text.index(block.text)
            return offset + span[0], offset + span[1]
    return None


def instruction_in_data(subject: Subject) -> Iterator[Finding]:
    results = [entry for entry in subject.sent if entry.role == "tool"]
    for entries, look in ((results, _in_data), (subject.files, _in_data), (subject.users, _in_passages)):
        found = [(entry, span) for entry in entries if (span := entry.reading.seen(look))]
        if found:
            what = {"tool": "A tool result in ", "user": "A passage in "}.get(found[0][0].role, "Text in ")
            others = f", as in {len(found) - 1:,} more" if found[1:] else ""
            yield Finding(
                "instruction-in-data",
                f"{what}{found[0][0].place} gives the model instructions{others}.",
                "To a model it is all one text, so whoever wrote this data can steer the reply. Clean it "
                "before it is sent, and let no tool act on the model's word alone.",
                tuple(entry.quote(*span) for entry, span in found[:MOST_QUOTES]),
                positions([entry for entry, _ in found]),
            )
