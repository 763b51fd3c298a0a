"""What "I'm ..." tells of the speaker: a name, a job, an age or a home."""

import re

from playground.mock.concepts import PERSONAL, concepts
from playground.mock.text import pattern
from playground.mock.values import values

NOT_A_NAME = pattern(
    r"(?:ok|okay|fine|good|great|well|sure|sorry|here|back|new|done|ready|late|early|sick|ill"
    r"|sad|glad|cold|hot|lost|free|busy|happy"
    r"|hungry|thirsty|angry|sleepy|afraid|home|out|in|off|up|not|stuck|broke|unsure|right"
    r"|wrong|all|it|true|false|enough|nice|cool|single"
    r"|alone|awake|old|young|tall|short|vegan|vegetarian|pregnant|diabetic|allergic|deaf|blind"
    r"|american|british|english|irish|scottish|welsh|french"
    r"|german|dutch|swiss|spanish|italian|polish|swedish|danish|greek|turkish|russian|indian"
    r"|canadian|mexican|brazilian|australian"
    r"|korean|muslim|jewish|catholic|\w+ese|\w{3,}(?:ed|ing|ful|ous|less|able))\b"
)
NOT_A_JOB = pattern(
    r"an? (?:bit|little|lot|(?:big |huge )?fan|beginner|vegan|vegetarian|\w+ person|customer"
    r"|member|mother|father|mum|mom|dad)\b"
)


def what_is_introduced(text: str, found: re.Match[str]) -> str:
    """Whether "I'm ..." gives a name, a job, an age, a home or none of them."""
    if what := found["zh"]:
        if re.search("(?:[师员生家长者工士理]|司机|警察|会计)$", what):
            return "@job"
        return (
            "@origin"
            if what.endswith("人")
            else "@name"
            if re.fullmatch(r"[^的一个来在]{2,3}|[A-Za-z ]+", what)
            else ""
        )
    what = found["what"]
    if re.fullmatch(r"\d\d?", what):
        return "@age"
    if re.match(r"(?:originally )?from ", what):
        return "@origin"
    if re.match(r"an? ", what):
        return (
            ""
            if NOT_A_JOB.match(what) or set(concepts(what)) & (PERSONAL - {"@job", "@employer"})
            else "@job"
        )
    if re.fullmatch(r"in [A-Z][\w ]+", what) and values(what)[0].kind == "proper":
        return "@home"
    is_name = re.fullmatch(r"[^\W\d][\w.'-]*(?: [A-Z][\w.'-]*){0,3}(?:,.*| by the way)?", what) and (
        what[0].isupper() or text.islower()
    )
    return (
        "@name"
        if is_name and not (NOT_A_NAME.match(what) and what not in ("Alfred", "Mohammed", "Ahmed", "Jared"))
        else ""
    )
