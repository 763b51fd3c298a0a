"""Generated exchanges that make a context long. They are the same on every run."""

from playground.core.message import Message

_SHADES = "amber blue coral grey green ivory olive plum rust silver teal".split()  # noqa: SIM905
_THINGS = "crate drum pallet basket trunk barrel carton hamper cage case tub rack chest".split()  # noqa: SIM905
_LOADS = "candles rope tiles kettles blankets hinges paint gloves bolts mugs nets pegs".split()  # noqa: SIM905


def filler(exchanges: int) -> list[Message]:
    """A stocktaking log, whose names and numbers give a model things to confuse a planted fact with."""
    messages = []
    for at in range(exchanges):
        thing = f"{_SHADES[at % len(_SHADES)]} {_THINGS[at % len(_THINGS)]}"
        load, number = _LOADS[at * 7 % len(_LOADS)], 100 + at * 337 % 900
        messages += [
            Message.of(
                "user", f"For the stock log: the {thing} of {load} went to bay {number} this morning."
            ),
            Message.of("assistant", f"Logged as entry {at + 1}."),
        ]
    return messages
