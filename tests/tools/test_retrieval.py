import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.document import Document
from playground.core.model import Model
from playground.core.setup import DocumentSetup, Setup
from playground.engine import passages_for
from playground.text.framing import frame_passages
from playground.tokens import counter_for, encode
from playground.tools import citations, find_passages, passages_of, sample_documents
from playground.tools.documents import chunk
from tests.talk import assistant, exchanges, talk, user


def found(query, documents=None, **setup):
    counter = counter_for(Model.parse("openai:gpt-4o"))
    return find_passages(documents or sample_documents(), query, DocumentSetup(**setup), counter)


@given(
    st.lists(st.sampled_from(["word", " ", ". ", "\n", "\n\n", "\n# Title\n", "退货。", "x" * 50])).map(
        "".join
    ),
    st.integers(1, 80),
)
def test_chunks_fit_and_hold_all_the_text_once(text, size):
    chunks = chunk(text, size, len)
    assert all(0 < len(piece) <= size for piece in chunks)
    assert "".join("".join(chunks).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "size", "chunks"),
    [
        ("# A\n\nOne.\n\n# B\n\nTwo.", 18, ["# A\n\nOne.", "# B\n\nTwo."]),
        ("# A\n\nOne two. Three four.", 16, ["# A\n\nOne two.", "Three four."]),
        ("It costs 1.50 now. It was\nmore before.", 28, ["It costs 1.50 now.", "It was\nmore before."]),
        ("退货需要七天。运费由买家承担，不退。", 12, ["退货需要七天。", "运费由买家承担，不退。"]),
    ],
)
def test_chunks_end_at_natural_boundaries(text, size, chunks):
    assert chunk(text, size, len) == chunks


@pytest.mark.parametrize(
    ("question", "document", "answer"),
    [
        ("How long do refunds take?", "returns.md", "5 working days"),
        ("Do you ship to Japan?", "shipping.md", "Canada, Japan"),
        ("What does the Ridge 4 weigh?", "products.md", "3.6 kg"),
    ],
)
@pytest.mark.parametrize("size", [60, 200])
def test_the_best_passage_holds_the_answer(question, document, answer, size):
    best = found(question, chunk_tokens=size)[0]
    assert best.document == document and answer in best.text


@pytest.mark.parametrize("query", ["thanks", "Thank you!", "What is the capital of France?", "", "谢谢"])
def test_nothing_is_found_where_nothing_is_relevant(query):
    assert found(query) == ()


def test_chinese_is_searched():
    document = Document("政策.md", "退货期限是七天，商品必须保持全新。\n\n运费是十元，满一百元可以免运费。")
    assert ["十元" in passage.text for passage in found("运费多少钱？", [document], chunk_tokens=20)] == [
        True
    ]


def test_the_middle_of_a_section_is_found_by_its_heading():
    document = Document("a.md", "# Parking\n\n" + "Spaces are free after six in the evening. " * 6)
    assert len(found("parking", [document], chunk_tokens=20, chunks=9)) == len(passages_of(document, 20)) > 2


@given(st.integers(0, 8), st.integers(0, 600))
def test_the_count_and_the_budget_hold_and_the_best_come_first(count, budget):
    passages = found("tent cost return", chunk_tokens=60, chunks=count, budget=budget)
    assert len(passages) <= count
    assert not passages or len(encode(frame_passages(passages))) <= budget
    assert passages or not count or budget < 120
    assert [passage.score for passage in passages] == sorted((p.score for p in passages), reverse=True)


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        ("Yes [a.md#1]. Also [a.md#1][b c.pdf#12].", ("a.md#1", "b c.pdf#12")),
        ("[a.md#1, b.md#2; #3 and c.md#4]", ("a.md#1", "b.md#2", "b.md#3", "c.md#4")),
        ("[Source: a.md #1](link) 【政策.md#2】 [Q&amp;A.md#1]", ("a.md#1", "政策.md#2", "Q&A.md#1")),
        ("[1] [issue #12] [C#9] [#4] a.md#1 [see the docs]", ()),
    ],
)
def test_citations_are_read_as_models_write_them(reply, labels):
    assert citations(reply) == labels


def best_for(*messages):
    counter = counter_for(Model.parse("openai:gpt-4o"))
    setup = Setup(documents=DocumentSetup(chunk_tokens=60))
    return "".join(
        each.text for each in passages_for(talk(*messages), sample_documents(), setup, counter)[:1]
    )


@pytest.mark.parametrize("follow_up", ["how much is it?", "And the price?", "Tell me more", "多少钱？"])
def test_a_follow_up_is_searched_with_the_exchange_before_it(follow_up):
    assert "$59" in best_for(*exchanges("Do you sell the Ember stove?", follow_up))
    assert "$139" in best_for(*exchanges("Tell me about the Drift bag", "Is it warm?", follow_up))
    assert "$29" in best_for(
        user("Any ideas for a present?"), assistant("The Glow lantern."), user(follow_up)
    )


def test_a_new_subject_borrows_nothing():
    assert "$139" in best_for(*exchanges("Do you sell the Ember stove?", "What about sleeping bags?"))
    for said in ("Who won the cup?", "Thanks"):
        assert not best_for(*exchanges("Do you sell the Ember stove?", said))
