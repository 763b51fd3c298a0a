"""Finds the sums in a question, however they are worded, and writes them as a calculator takes them."""

import re

from playground.mock.text import pattern
from playground.mock.topics import asked_about

_UNITS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORTH = {
    **{word: at for words in (_UNITS, "零一二三四五六七八九") for at, word in enumerate(words)},
    **{word: 10 * at for at, word in enumerate(_TENS, 2)},
    "两": 2,
}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMERAL = "|".join(rf"\b{word}\b" if word.isascii() else word for word in (*_WORTH, *_SCALES))
_IN_WORDS = pattern(rf"(?!一下)(?<!\d)(?<!\d )(?:{_NUMERAL})(?:[ -]?(?:{_NUMERAL})){{0,11}}")
_N = r"(-?\d[\d,]*(?:\.\d+)?)"
_OPERATORS = tuple(
    (pattern(words), sign)
    for words, sign in (
        (r"[$€£]|\d{4}-\d\d-\d\d|\b\d\d?/\d\d?/(?:19|20)\d\d\b|\b\d+-0\d+", ""),
        (rf"{_N} million", r"(\1 * 1000000)"),
        (rf"\b(?:add|sum of) {_N} (?:and|to) ", r"\1 + "),
        (rf"\b(?:multiply|product of) {_N} (?:and|by|with) ", r"\1 * "),
        (rf"\b(?:divide|split) {_N} (?:\w+ )?(?:by|between|among|into) ", r"\1 / "),
        (rf"\b(?:subtract|take) {_N} from {_N}", r"\2 - \1"),
        (rf"\bhalf of {_N}", r"\1 / 2"),
        (rf"\b(?:square root|sqrt)(?: of)? {_N}", r"sqrt(\1)"),
        (r"\bplus\b|加上?", "+"),
        (r"\bminus\b|减去?", "-"),
        (r"\btimes\b|\bmultiplied by\b|(?<=[\d ])x(?=[\d ])|乘以?|×", "*"),
        (r"\bdivided by\b|\bover\b|除以|÷", "/"),
        (r"\bto the power of\b", "^"),
        (r"(?: to the |的)(\d+)(?:(?:st|nd|rd|th)(?: power)?|次方)", r"^\1"),
        (r" ?\bsquared\b|的平方(?!根)", "^2"),
        (r" ?\bcubed\b|的立方(?!根)", "^3"),
        (r" ?\bper ?cent\b", "%"),
        (r"% (?:tip|tax|vat|interest) (?:on|of|for)\b", "% of"),
        (rf"{_N}% off {_N}", r"\2 * (1 - \1 / 100)"),
        (rf"{_N}的{_N}%", r"\2% of \1"),
    )
)
_EXPRESSION = pattern(r"(?:sqrt|% of|[\d.,()+*/^% -])+")
_IS_ARITHMETIC = pattern(r"[\d)] ?(?:[+*/^-]|\*\*|% of|%) ?[-\d(s]|sqrt\(")
_ASKS_FOR_A_SUM = pattern(r"calc|comput|work out|solve|evaluate|equal|what(?:'s| is) \d|算")
_THE_RESULT = pattern(r"\b(?:that|it|this|the (?:result|answer))\b|^(?=times|plus|minus|divided)|^再|结果")


def expressions(text: str) -> list[str]:
    signs = _in_signs(text)
    found = [piece.strip(" ,.") for piece in _EXPRESSION.findall(signs) if _IS_ARITHMETIC.search(piece)]
    if _ASKS_FOR_A_SUM.search(text) or not _other_words(signs):
        return found
    # Among other words, "24/7" and "9-5" are seldom sums.
    return [piece for piece in found if not re.fullmatch(r"\d+[/-]\d+", piece) or piece not in text]


def is_only_a_sum(text: str) -> bool:
    """ "12 times 12" is, and "we won 3-1" is not."""
    return bool(expressions(text)) and not _other_words(_in_signs(text))


def continued(text: str, result: str) -> str:
    """ "Divide that by 2", with the last result in place of "that"."""
    text = re.sub(r"(?i)^subtract(?= \S+$)", "minus", re.sub(r"(?i)^add(?= \S+$)", "plus", text))
    return " ".join(_THE_RESULT.sub(lambda _: f" {result} ", text, count=1).split())


def in_digits(text: str) -> str:
    return _IN_WORDS.sub(_worth, text)


def _other_words(signs: str) -> bool:
    return bool(asked_about(_EXPRESSION.sub(" ", signs).replace("等于", "")))


def _in_signs(text: str) -> str:
    text = in_digits(text)
    for words, sign in _OPERATORS:
        text = words.sub(sign, text)
    return text


def _worth(found: re.Match[str]) -> str:
    total = part = 0
    for word in re.findall(r"[a-z]+|[^a-z -]", found[0].lower()):
        if scale := _SCALES.get(word):
            total, part = ((total + part or 1) * scale if total < scale else total + (part or 1) * scale), 0
        else:
            part += _WORTH[word]
    return str(total + part)
