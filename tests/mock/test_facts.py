"""Stated facts, the questions that they answer, and those that they must not."""

import re
from pathlib import Path

import pytest

from tests.mock.talking import does_not_know, talk

LINES = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()
CASES = [[field.strip() for field in line.split("|")] for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize(("said", "question", "present", "absent"), CASES, ids=range(len(CASES)))
def test_a_question_gets_its_own_fact_and_no_other(said, question, present, absent):
    reply = talk(*said.split(" / "), question)[-1].text
    assert does_not_know(reply) if present == "?" else all(word in reply for word in present.split(", ")), (
        reply
    )
    assert not any(word in reply for word in absent.split(", ") if word), reply


@pytest.mark.parametrize(
    ("turns", "quotation"),
    [
        (["hi im a nurse", "whats my job"], "im a nurse"),
        (["my husbands name is paul", "whats my husband called"], "my husbands name is paul"),
        (["my dog is named max", "no wait, not max, milo", "whats my dogs name"], "milo"),
    ],
)
def test_a_quotation_is_what_the_user_typed(turns, quotation):
    reply = talk(*turns)[-1].text
    assert quotation in reply
    assert all(quoted in turns[-2] for quoted in re.findall("“(.*?)”", reply)), reply
