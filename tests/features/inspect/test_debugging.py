"""The changes that "Debug an instruction" offers: whole messages, or words that the user types."""

import pytest

from playground.core.errors import InputError
from playground.features.inspect import debugging
from tests.talk import assistant, said, system, talk, user


def changes(conversation, text):
    everything = debugging.suspects(conversation)
    suspect = next(each for each in everything if each.text == text)
    opposed, _ = debugging.rivals(suspect, everything, list(conversation))
    return {fix.label: fix for fix in debugging.other_changes(suspect, opposed, conversation)}


def test_a_late_system_message_moves_whole():
    conversation = talk(system("Be kind."), user("Hi"), system("Be brief. We shut at six."), user("Why?"))
    after = changes(conversation, "Be brief.")["Move its message to the top"].edit(conversation)
    assert [text for _, text in said(after)] == ["Be kind.", "Be brief. We shut at six.", "Hi", "Why?"]


def test_a_competing_message_can_be_switched_off_unless_it_is_the_question():
    conversation = talk(system("Be brief."), user("Be detailed."), assistant("Yes."), user("Be thorough."))
    offered = changes(conversation, "Be brief.")
    assert list(offered) == ["Switch off all of message 2 (user)", "Move its message to the end"]
    after = offered["Switch off all of message 2 (user)"].edit(conversation)
    assert [each.enabled for each in after] == [True, False, True, True]


@pytest.mark.parametrize(
    ("question", "kept"),
    [("", ["What is rain?", "Be brief.", "Water."]), ("And snow?", ["What is rain?", "Water.", "Be brief."])],
)
def test_the_change_is_kept_without_the_trial_question(question, kept):
    conversation = talk(system("Be brief."), user("What is rain?"), assistant("Water."))
    fix = changes(conversation, "Be brief.")["Move its message to the end"]
    versions = debugging.versions_of(conversation, fix, question)
    assert said(versions.after)[-2:] == [("user", question or "What is rain?"), ("system", "Be brief.")]
    assert [text for _, text in said(versions.kept)] == kept


@pytest.mark.parametrize(
    ("wording", "left"), [("Be long.", "Never say Be brief. Be long."), ("", "Never say Be brief.")]
)
def test_rewording_changes_only_the_chosen_sentence(wording, left):
    conversation = talk(system("Never say Be brief. Be brief."), user("Hi"))
    after = debugging.reword(debugging.suspects(conversation)[1], wording).edit(conversation)
    assert said(after) == [("system", left), ("user", "Hi")]


def test_rewording_never_leaves_an_empty_message():
    with pytest.raises(InputError, match="empty"):
        debugging.reword(debugging.suspects(talk(system("Be brief.")))[0], " ")
