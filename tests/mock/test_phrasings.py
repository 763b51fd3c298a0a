"""How often the reply holds the answer. Run with `-s` to see the figures."""

from pathlib import Path

import pytest

from tests.mock.talking import last_reply

LATER = (
    "The kettle whistled.",
    "Pigeons nest under bridges.",
    "Granite resists erosion.",
    "Lanterns lined the quay.",
)
"""Enough that quoting the latest statements no longer gives the answer, and only a match does."""


@pytest.mark.parametrize(("later", "least"), [((), 0.95), (LATER, 0.75)], ids=["at once", "later"])
def test_the_reply_holds_the_answer(later, least):
    lines = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()
    cases = [line.split(" | ") for line in lines if not line.startswith("#")]
    missed = []
    for said, question, answer in cases:
        reply = last_reply(*said.split(" / "), *later, question)
        if not all(word in reply for word in answer.split(", ")):
            missed.append((said, question))
    print(f"{len(cases) - len(missed)} of {len(cases)}")
    assert len(missed) <= (1 - least) * len(cases), missed
