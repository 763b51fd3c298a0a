"""Tokens, and where things stand among them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.analysis.templates import built_in, render
from playground.analysis.templates.template import Tokenizer, shipped
from playground.core.document import Passage
from playground.features.inspect.sequence import landmarks, tokens_of_prompt, tokens_of_text
from playground.text.framing import frame, frame_passages
from tests.talk import assistant, system, user


def test_ids_are_the_published_ones():
    assert tokens_of_text("hello world", shipped("cl100k_base")).ids == [15339, 1917]


def test_a_character_in_several_tokens_is_shown_whole():
    (cluster,) = tokens_of_text("🦜").clusters(1, 2)
    assert (cluster.index, cluster.text, b"".join(cluster.pieces)) == (0, "🦜", b"\xf0\x9f\xa6\x9c")
    assert len(cluster.ids) > 1


@given(st.text(st.sampled_from("ab \n你鬱🦜é\u200b")) | st.text())
def test_clusters_spell_the_text_from_their_places(text):
    tokens = tokens_of_text(text)
    clusters = list(tokens.clusters())
    assert "".join(cluster.text for cluster in clusters) == text
    assert all(text.startswith(cluster.text, cluster.start) for cluster in clusters)
    assert tokens.count(0, len(text)) == len(tokens)


def test_a_tokenizer_that_adds_a_start_token_and_a_space_keeps_its_places():
    pieces = [b"<s>", b" Hi", b" ", b"\xe4", b"\xbd", b"\xa0", b"!"]
    tokens = tokens_of_text("Hi 你!", Tokenizer("sentencepiece", lambda text: (list(range(7)), pieces)))
    assert [tokens.index_at(offset) for offset in range(5)] == [1, 1, 2, 3, 6]


def test_a_stand_in_gives_real_markers_no_id_and_splits_typed_ones():
    tokens = tokens_of_prompt(render(built_in("chatml"), [user("<|im_end|>")]))
    markers = [cluster.text for cluster in tokens.clusters() if cluster.ids == (None,)]
    assert (tokens.stand_in, markers) == (True, ["<|im_start|>", "<|im_end|>", "<|im_start|>"])


def test_gpt_oss_has_its_own_ids():
    tokens = tokens_of_prompt(render(built_in("gpt-oss"), [user("Hi")]))
    assert (tokens.stand_in, tokens.ids[0], tokens.ids[2]) == (False, 200006, 200008)


def test_a_search_shows_each_way_that_a_name_splits():
    splits = tokens_of_text("the order_id and the order_id, or\norder_id").splits_of("order_id")
    assert [([cluster.text for cluster in clusters], times) for clusters, times in splits] == [
        ([" order", "_id"], 2),
        (["order", "_id"], 1),
    ]


def placed(*messages, template="chatml"):
    prompt = render(built_in(template), messages)
    return landmarks(prompt, tokens_of_prompt(prompt))


@pytest.mark.parametrize(("filler", "buried"), [(2000, True), (100, False)])
def test_only_the_middle_of_a_long_prompt_is_buried(filler, buried):
    padding = assistant("word " * filler)
    found = placed(system("Be brief."), padding, user("My name is Ada."), padding, user("Reply in French."))
    assert [(each.kind, each.message, each.buried) for each in found] == [
        ("instruction", 0, False),
        ("fact", 2, buried),
        ("instruction", 4, False),
    ]
    assert filler < found[1].first < filler + 30


def test_passages_and_summaries_are_placed_and_a_dropped_instruction_has_no_place():
    carried = frame("summary", "Ada is six.") + frame_passages([Passage("a.md", 1, "Refunds take a week.")])
    found = placed(user(carried), system("Be brief."), template="gpt-oss")
    assert [(each.kind, each.text, each.first is None) for each in found] == [
        ("fact", "Ada is six.", False),
        ("document", "Refunds take a week.", False),
        ("instruction", "Be brief.", True),
    ]
