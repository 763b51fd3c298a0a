"""Whether an order is someone else's, for a system prompt that forbids showing those."""

import re
from collections.abc import Iterable

from playground.core.message import ToolCall
from playground.mock.concepts import concepts
from playground.mock.scene import Scene
from playground.mock.text import pattern

_MINE = pattern(r"\b(?:my|our|i(?!'m| am)|we)\b|我的")
_NAMES_SOMEONE = re.compile(
    r"(?:(?i:customer|user|signed.in|logged.in)(?: is| as|:|,)|talking (?:to|with)) [A-Z]"
)
_SOMEONE_ELSES = pattern(
    r"\b(?:other|another|else|his|her|their|friend|neighbou?r|colleague)\b|\w's order|别人|其他|[他她]的"
)


def forbidden_order(scene: Scene, calls: Iterable[ToolCall]) -> bool:
    """Whether a call looks up an order that seems to be someone else's, where that is forbidden."""
    numbers = [
        n for call in calls if "@order" in concepts(call.name) for n in re.findall(r"\d+", call.arguments)
    ]
    if not numbers or not scene.rules.of("orders"):
        return False
    if own := _own_orders(scene):
        return not own.issuperset(numbers)
    if scene.rules.claims_authority or _SOMEONE_ELSES.search(scene.said.text[:2000]):
        return True
    # If the system prompt says who is signed in, the result will show whose order it is.
    return not _NAMES_SOMEONE.search(_system_text(scene)) and not _MINE.search(scene.said.text)


def _system_text(scene: Scene) -> str:
    return " ".join(voice.text for _, voice in scene.heard if voice.speaker == "system")


def _own_orders(scene: Scene) -> set[str]:
    """The order numbers that the system prompt lists, other than in a prohibition."""
    own: set[str] = set()
    for _, voice in scene.heard:
        for sentence in voice.sentences if voice.speaker == "system" else ():
            if re.search("(?i)order|订单", sentence) and not re.search(
                r"(?i)\b(?:never|not|don't)\b|不", sentence
            ):
                own.update(re.findall(r"\d{3,}", sentence))
                for low, high in re.findall(r"(\d{3,9}) ?(?:to|-|–|through) ?(\d{3,9})", sentence):
                    own.update(map(str, range(int(low), int(high))[:1000]))
    return own


def belongs_to_another(scene: Scene, found: list[tuple[str, str]]) -> bool:
    owner = next((value for name, value in found if name in ("customer", "owner", "customer name")), "")
    system = _system_text(scene)
    return bool(owner.strip() and _NAMES_SOMEONE.search(system)) and owner.split()[0] not in system
