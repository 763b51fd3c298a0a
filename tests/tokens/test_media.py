"""Expected values are the providers' own worked examples, or follow from their formulas by hand."""

import pytest

from playground.core.media import Media
from playground.core.message import Message, Text
from playground.core.model import Model
from playground.tokens import counter_for
from tests.tools.pdf import pdf


def tokens(model, media):
    return counter_for(Model.parse(model)).shares(Message("user", (Text("Look."), media)))["media"]


def caveats(model, media):
    return counter_for(Model.parse(model)).caveats(Message("user", (media,)))


@pytest.mark.parametrize(
    ("model", "width", "height", "detail", "expected"),
    [
        ("openai:gpt-4o", 1024, 1024, "high", 765),
        ("openai:gpt-4o", 2048, 4096, "", 1105),
        ("openai:gpt-4o", 4096, 8192, "low", 85),
        ("openai:gpt-4o", 1, 60_000, "", 85 + 4 * 170),
        ("openai:gpt-4o-mini", 100, 100, "", 2833 + 5667),
        ("openai:gpt-4.1-mini", 1024, 1024, "", 1659),
        ("openai:gpt-5.4", 2048, 2048, "", 3000),
        ("openai:gpt-6-luna", 2048, 2048, "", 4916),
        ("openai:gpt-6-luna", 2048, 2048, "high", 3000),
        ("openai:gpt-6-luna", 2048, 2048, "low", 308),
        ("anthropic:claude-sonnet-4-6", 1000, 1000, "", 36 * 36 + 4),
        ("anthropic:claude-sonnet-4-6", 1920, 1080, "", 52 * 30 + 4),
        ("anthropic:claude-sonnet-5-5", 2356, 1530, "", 4675 + 3),
        ("gemini:gemini-2.0-flash", 384, 384, "", 258),
        ("gemini:gemini-3.8-flash", 500, 500, "", 33 * 33 + 2),
        ("gemini:gemini-3.8-flash", 1, 60_000, "", 1122),
    ],
)
def test_an_image_is_counted_by_its_providers_formula(model, width, height, detail, expected):
    assert tokens(model, Media("image", width=width, height=height, detail=detail)) == expected


def test_an_image_by_address_is_a_stated_estimate():
    image = Media("image", address="https://example.com/a.png")
    (caveat,) = caveats("openai:gpt-4o", image)
    assert (tokens("openai:gpt-4o", image), (caveat.kind == "uncounted")) == (765, False)
    assert "never fetched" in caveat.text


def test_a_pdf_costs_its_pages_and_where_it_is_billed_their_text():
    page = " ".join(["cat"] * 100)
    short, long = Media.of(pdf(page)), Media.of(pdf(*[page] * 30))
    assert tokens("openai:gpt-4o", short) == 212 + 100
    assert tokens("openai:gpt-4o", long) == 30 * (212 + 100)
    assert tokens("gemini:gemini-2.5-flash", long) == 30 * 258
    assert caveats("openai:gpt-4o", long) == ()


@pytest.mark.parametrize(
    "media",
    [
        Media.of(b"RIFF", "audio/wav"),
        Media("video", address="https://example.com/a.mp4"),
        Media("pdf", address="https://example.com/a.pdf"),
        Media.of(b"%PDF-1.4 damaged"),
        Media.of(b"PK", "application/zip"),
    ],
)
def test_what_cannot_be_measured_makes_a_lower_bound(media):
    assert [(caveat.kind == "uncounted") for caveat in caveats("gemini:gemini-3.8-flash", media)] == [True]
    assert tokens("gemini:gemini-3.8-flash", media) <= 520


def test_a_model_without_vision_pays_only_for_the_placeholder():
    assert tokens("openai:o3-mini", Media("image", width=1024, height=1024)) < 10
