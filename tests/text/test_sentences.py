import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.text.sentences import is_question, sentence_spans, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["my name is ada.", "i like tea"],
        ["Dr. Lee paid $3.50, e.g. for tea.", "Really?!", 'She said "no."', "Fine"],
        ["It is 3:15 p.m. on Tuesday.", "We close at 6 p.m.", "Be brief."],
        ["Meet at 9 a.m. Monday, or on Mar. 3.", "See example.com/a.html."],
        ["我叫李明。", "你好吗?", "他说：“好！”", "再见"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_list_markers_semicolons_and_code():
    text = "1. Be brief; be kind.\n- Cite.\n```\nx = 1\n```"
    assert sentences(text, code=False) == ["Be brief; be kind.", "Cite."]
    assert sentences(text, clauses=True)[:3] == ["Be brief;", "be kind.", "Cite."]


@settings(derandomize=True, deadline=None)
@given(st.text('ab Mr.!?;\n"`。好-', max_size=60))
def test_sentences_are_in_order_and_lose_no_letter(text):
    edges = [edge for span in sentence_spans(text) for edge in span]
    assert edges == sorted(edges)
    assert all(each and each == each.strip() for each in sentences(text))
    assert list(filter(str.isalpha, "".join(sentences(text)))) == list(filter(str.isalpha, text))


def test_a_question_needs_no_question_mark():
    assert all(map(is_question, ["Tea?", "what is my name", "你记得吗"]))
    assert not any(map(is_question, ["What a day.", "Do not shout.", "When in doubt, ask."]))
