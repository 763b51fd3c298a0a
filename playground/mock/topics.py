"""What a text is about: its stems, its Chinese characters, and the groups of synonyms that it touches."""

import re
from functools import lru_cache

from playground.mock.text import pattern
from playground.text.questions import without_asking_words
from playground.text.words import HAN, terms

# Each group has the words that mean it anywhere, and those that count only in an answer.
_SYNONYMS = {
    "name": (
        r"names?|who (?:am i|i am)|(?:am i|i'?m) called|call me|名字|我叫|我是谁|称呼|叫我",
        r"go by|我是|(?:i'?m|i am|this is) (?-i:[A-Z]\w+)|(?:hi|hey|hello),? i'?m \w+|^i'?m \w+\W?$",
    ),
    "home": (r"liv(?:e|es|ed|ing)|home|address|city|住|地址", r"moved?|based|relocated|搬"),
    "origin": (r"(?:i|you|we|he|she) from|home ?town|gr[eo]w up|老家|哪里人|来自", r"from (?-i:[A-Z])\w+"),
    "job": (
        r"job|work(?:s|ed|ing)?|occupation|profession|for a living|employer|company|工作|职业|上班|做什么",
        r"(?:i'?m|i am|been) an? \w+|teach|joined|quit|我是|我做",
    ),
    "age": (r"old|aged?|岁|多大|年龄", r"(?:i'?m|i am|turn(?:ed|ing)?) \d\d?|今年"),
    "birth": (r"birthday|born|生日|出生", ""),
    "like": (r"likes?|loves?|favou?rite|enjoys?|prefers?|hobb(?:y|ies)|喜欢|爱好?", r"fan of|adore"),
    "allergy": (r"allerg\w+|intoleran\w+|过敏|忌口|不能吃", r"(?:can'?t|cannot) eat|不吃"),
    "food": (r"foods?|eats?|ate|diet\w*|吃", r"vegan|vegetarian|breakfast|lunch|dinner"),
    "budget": (r"budget|spend|afford|预算", ""),
    "cost": (r"costs?|prices?|fees?|pay|paid|多少钱|价格", r"free|\$\d+"),
    "deadline": (r"deadline|due|截止", ""),
    "trip": (r"trip|travel\w*|holiday|vacation|going|visit\w*|旅[行游]|出差|去", r"fly\w*"),
    "flight": (r"flights?|fl(?:y|ying|ies)|航班|飞机?", ""),
    "car": (r"cars?|vehicle|driv(?:e|es|ing)|车", ""),
    "pet": (r"pets?|宠物", r"dogs?|cats?|puppy|kitten|hamster|rabbit|parrot|\w*fish|[猫狗]"),
    "dog": (r"dogs?|puppy|狗", ""),
    "cat": (r"cats?|kitten|猫", ""),
    "mother": (r"mother|mum|mom|妈妈?|母亲", ""),
    "father": (r"father|dad|爸爸?|父亲", ""),
    "partner": (r"wife|husband|spouse|partner|(?:girl|boy)friend|老[公婆]|丈夫|妻子", ""),
    "child": (r"child(?:ren)?|kids?|孩子", r"sons?|daughters?|twins|儿子|女儿"),
    "boss": (r"boss|manager|老板|经理", ""),
    "use": (r"us(?:e|es|ed|ing)|用", r"built with|written in|runs? on|switched|migrated|换成"),
    "buy": (r"buy|bought|purchased?", ""),
    "meeting": (r"meet\w*|met|会议|开会", ""),
    "language": (r"languages?|speaks?|语言?", ""),
    "colour": (r"colou?rs?|颜色", r"red|green|blue|yellow|black|white|色"),
    "delivery": (r"ship(?:s|ped|ping)?|deliver\w*", ""),
    "refund": (r"refund\w*|money back|退[款钱]", ""),
    "order": (r"orders?|package|parcel|订单|快递|包裹", ""),
    "weather": (
        r"weather|forecast|temperature|(?:rain|snow)(?:ing|y)?|天气|气温|下[雨雪]",
        r"hot|cold|warm|[冷热]",
    ),
}
_WHOLE = r"(?<![a-z])(?:{})(?![a-z])|(?=[^\x00-\x7f])(?:{})"
_ASKED = {f"@{name}": pattern(_WHOLE.format(both, both)) for name, (both, _) in _SYNONYMS.items()}
_TOLD = {
    f"@{name}": pattern(_WHOLE.format(*["|".join(filter(None, words))] * 2))
    for name, words in _SYNONYMS.items()
}


@lru_cache(maxsize=1024)
def asked_about(question: str) -> frozenset[str]:
    """`asked_about("Remind me where my dad lives")` is `{"@father", "@home"}`."""
    groups = {name for name, words in _ASKED.items() if words.search(question)}
    for name in sorted(groups):
        question = _ASKED[name].sub(" ", question)
    return frozenset(groups | stems(without_asking_words(question)))


def told_of(sentence: str) -> frozenset[str]:
    return frozenset(stems(sentence) | {name for name, words in _TOLD.items() if words.search(sentence)})


def stems(text: str) -> set[str]:
    return {piece for term in terms(text) for piece in (term if re.match(f"[{HAN}]", term) else [term])}
