"""What a user's sentence asks, as people type it in a chat box."""

import re

from playground.text.sentences import is_question

_REQUESTS = re.compile(
    r"^(?:(?:and|so|ok|okay|now|please|hi|hey|got) )*(?:(?:wh?at|who|where|when|why|how|which)(?:'?s)?(?! i )"
    r"|(?:do|does|am|is|can) (?:i|u|the)|any(?:thing)?|tell|remind|(?:say|guess|you remember) my|give|show"
    r"|list|suggest|recommend|explain|describe|write|summari[sz]e|recap|print|repeat|find|look|check|continue"
    r"|go on|make it \w+er)\b|什么|[哪啥谁嘛]|几(?!乎)|多[少大久高说]|怎么|说说|(.)不\1"
    r"|^(?:帮我|给我|解释|介绍|总结|告诉)",
    re.IGNORECASE | re.ASCII,
)
_NEXT_CLAUSE = re.compile(r", (?!which|who |where i |when i )|，| (?=whats )", re.IGNORECASE)
_ASKING_WORDS = re.compile(
    r"\b(?:wh?(?:at|o|ere|en)s?|hows|im|u|remember|remind|recall|know|tell|told|say|said|mention\w*|earlier"
    r"|much|many|get|got|ok|okay|hi|hey|hello|thanks|really|still|now|(?:anything )?else|go on|continue"
    r"|elaborate|explain)\b(?!')|什么时候|为什么|哪[里儿个]?|多少|记得|告诉|知道|现在|详细|一下"
    r"|[在有和也都还就很最这那个请谁啥几说过要会能再该]",
    re.IGNORECASE | re.ASCII,
)


def question_in(sentence: str) -> str:
    """From the clause that asks or requests something to the end; empty if none does.

    `question_in("I'm Ada, whats my name")` is `"whats my name"`.
    """
    starts = [0, *(found.end() for found in _NEXT_CLAUSE.finditer(sentence))]
    for start, stop in zip(starts, [*starts[1:], len(sentence)], strict=True):
        if _REQUESTS.search(clause := sentence[start:stop]) or is_question(clause):
            return sentence[start:]
    return ""


def without_asking_words(question: str) -> str:
    """Leaves out the words that put a question, such as "remind me", and are not what it is about."""
    return _ASKING_WORDS.sub(" ", question)
