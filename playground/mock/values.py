"""Spotting the things that facts are about: days, dates, times, amounts, codes and proper names."""

from typing import NamedTuple

from playground.mock.text import pattern

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|march|april|(?-i:May)(?! i\b)|may(?= \d)|(?<=\bin )may|june|july"
    r"|aug(?:ust)?"
    r"|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?-i:Mar|Apr|Jun|Jul))\b"
)
_NTH = r"\d{1,2}(?:st|nd|rd|th)?\b"
SPELLED = (
    r"(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty"
    r"|sixty|seventy|eighty|ninety|hundred|thousand|million|dozen|one(?= (?:hundred|thousand|million)))\b"
)
_HAN_DIGITS = "[零一二两三四五六七八九十百千万亿]"
_DIGITS = rf"(?:\d{{1,4}}|{_HAN_DIGITS}{{1,3}})"
_AMOUNT = (
    rf"(?:\b\d+(?:[,.]\d+)*(?:[km]\b| ?[万千亿]| (?:thousand|million)\b)?|\b{SPELLED}(?:[ -]{SPELLED})*"
    rf"|{_HAN_DIGITS}{{2,12}}|[两三四五六七八九十])"
)
_KINDS = {
    "email": r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "day": r"\b(?:(?:next|this|last) )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|weekends?)\b"
    r"|\b(?:tomorrow|tonight|yesterday|last night)\b|[下这本上]?个?(?:周|星期|礼拜)[一二三四五六日天末]"
    r"|[明后昨前]天|[今昨]晚",
    "date": rf"\b\d{{4}}-\d\d-\d\d\b|\b\d\d?/\d\d?(?:/\d{{2,4}})?\b|\b{_NTH} (?:of )?{_MONTH}(?:,? \d{{4}})?"
    rf"|\b{_MONTH}(?: (?:the )?{_NTH})?(?:,? \d{{4}})?|\b\d\d?(?:st|nd|rd|th)\b(?! [a-z]{{4}})|\bq[1-4]\b"
    r"|(?<=\bon )(?:christmas|easter|halloween|new year's)(?: day| eve)?\b"
    r"|\b(?:next|this|last|end of(?: the)?) (?:week|month|year|quarter|spring|summer|autumn|fall|winter"
    r"|sprint)\b|\b\w+ (?:day|week|month|year)s? ago\b"
    r"|(?<=\bin )(?:(?:19|20)\d\d|spring|summer|autumn|winter|\w+ (?:days|weeks|months))\b"
    rf"|(?:\d{{4}}年)?{_DIGITS}月份?(?:{_DIGITS}[日号]|[底初])?|\d{{4}}年"
    rf"|{_DIGITS}[日号](?![楼线])"
    rf"|[上下]个?[周月]|[明去前]年|[月年]底",
    "clock": r"\b\d\d?(?::\d\d)? ?[ap]\.?m\b|\b\d\d?:\d\d\b|\b(?:noon|midnight|\w+ o'clock)\b"
    rf"|(?<=\bat )(?:\d\d?|{SPELLED})(?=$|,| (?:now|on|in|every|each|and|to\w+|sharp|instead|actually)\b)"
    rf"|(?:[上下中]午|[早晚]上)?(?<![快慢好])(?!一点){_DIGITS}点半?",
    "money": rf"[$€£¥￥] ?{_AMOUNT}|{_AMOUNT} ?(?:(?:dollars|euros?|pounds|usd|eur|gbp|yuan|yen|bucks)\b"
    rf"|[美欧]?元|块钱?)",
    "code": r"\b[a-z]{1,8}-?\d[\w-]*|\+?\b\d{2,}(?:[ -]\d{2,})+\b|\b\d+[a-jln-z]\w*",
    "number": _AMOUNT,
    "proper": r"(?-i:\b(?!I\b)[A-Z\u00c0-\u00de][\w\u00c0-\u024f+#-]*"
    r"(?:(?:\.? |\.|')(?!I\b)[A-Z\u00c0-\u00de][\w\u00c0-\u024f-]*){0,3})",
}
_VALUE = pattern("|".join(f"(?P<{kind}>{source})" for kind, source in _KINDS.items()))
TIME = f"(?:{_KINDS['day']}|{_KINDS['date']}|{_KINDS['clock']})"
FAMILY = {
    "day": "time",
    "date": "time",
    "clock": "time",
    "money": "amount",
    "number": "amount",
    "code": "amount",
    "email": "email",
    "proper": "proper",
}
"""One kind of value can stand in for another of its family."""


class Value(NamedTuple):
    kind: str
    text: str


def values(text: str) -> tuple[Value, ...]:
    """Leave off a sentence's first word, whose capital would make it a proper name."""
    return tuple(Value(str(found.lastgroup), found[0]) for found in _VALUE.finditer(text))
