"""Every identifier here is invented, or is a number published for testing."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.message import Message, ProviderState, Text, ToolCall, ToolResult
from playground.guards import check, guard_setup, redact, redact_message

DATA = {
    "[EMAIL]": [
        "ada.park+shop@mail.example.co.uk",
        "josé@example.es",
        "ＡＤＡ＠example.com",
        "_a@example.com",
    ],
    "[PHONE]": [
        *("415-555-0132", "(415) 555-0132", "+1 (415) 555-0132", "415.555.0132", "+44 20 7946 0958"),
        *("020 7946 0958", "07700 900123", "13812345678", "138 1234 5678", "010-12345678", "+8613812345678"),
        *("06 12 34 56 78", "555-123-4567", "(123) 456-7890"),
    ],
    "[CARD]": ["4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "3782 822463 10005"],
    "[IBAN]": ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", "BE68 5390 0754 7034"],
    "[NATIONAL_ID]": ["078-05-1120", "QQ 12 34 56 C", "11010519491231002X"],
    "[IP_ADDRESS]": ["203.0.113.7", "2001:db8::8a2e:370:7334"],
    "[SECRET]": ["sk-" + "aB3" * 9, "AKIA" + "EXAMPLE2" * 2, "ghp_" + "x1" * 18],
}
PAIRS = [(value, stand_in) for stand_in, values in DATA.items() for value in values]


@pytest.mark.parametrize(("value", "stand_in"), PAIRS)
def test_personal_data_is_replaced_wherever_it_stands(value, stand_in):
    for around in (
        "{}",
        "Use {} from now.",
        "It is {}.",
        "我的是{}，谢谢",
        "a,{},b",
        "({})",
        "x\\n{}\\n",
        "**{}**",
    ):
        assert redact(around.format(value)) == around.format(stand_in)


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("call me on 5550132", "call me on [PHONE]"),
        ("My phone number is 4155550132.", "My phone number is [PHONE]."),
        ("passport no. X1234567", "passport no. [NATIONAL_ID]"),
        ("my password is hunter22.", "my password is [SECRET]."),
        ("4111 1111 1111 1111 123 12/29", "[CARD] 123 12/29"),
        ("ada@exam\u200bple.com", "[EMAIL]"),
        ("415-555-0132 415-555-0199", "[PHONE] [PHONE]"),
        ("4111 1111 1111 1111 5555 5555 5555 4444", "[CARD] [CARD]"),
        ("Refund my order. 415-555-0132", "Refund my order. [PHONE]"),
        ("Card for the order: 4111 1111 1111 1111", "Card for the order: [CARD]"),
        ("Charge the order 4111111111111111", "Charge the order [CARD]"),
        ("About my order 415-555-0132", "About my order [PHONE]"),
        ("订单13812345678", "订单[PHONE]"),
        ("room 12 415 555 0132 2 guests", "room 12 [PHONE] 2 guests"),
        ("1-415-555-0132 or 0171 234 5678", "[PHONE] or [PHONE]"),
        ("203.0.113.7:8080", "[IP_ADDRESS]:8080"),
    ],
)
def test_cues_and_neighbours_are_left_standing(text, redacted):
    assert redact(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Order 4471, order #123-456-7890 and 订单号20261225000123",
        "order 112-3456789-1234567, tracking number 4155550132",
        "2026-12-25, 25.12.2026, 01-02-2026 10:30:15 and 1766663684000",
        "version 10.2.3.4, v1.2.3.4, 3.11.7 and 127.0.0.1",
        "$1,299.00, 1 000 000 000, 3.14159265358979 and +12.5%",
        "4111 1111 1111 1112 and GB82 WEST 1234 5698 7654 33",
        "logo@2x.png, react@18.2.0, git@example.com:a/b and std::vector",
        "My password is wrong. The task-management-system-2024 is down.",
        "550e8400-e29b-41d4-a716-446655440000 and ISBN 978-0-306-40615-7",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert redact(text) == text


def test_json_stays_json_and_escapes_hide_nothing():
    arguments = (
        r'{"card": 4111111111111111, "n": 2, "to": ["a\u0040example.com"], "phone_number": "4155550132"}'
    )
    assert json.loads(redact(arguments)) == {
        "card": "[CARD]",
        "n": 2,
        "to": ["[EMAIL]"],
        "phone_number": "[PHONE]",
    }


pieces = st.sampled_from([value for value, _ in PAIRS] + [*' \n"\\.-1a:,', "phone ", "password: ", "\\n"])
texts = st.lists(pieces, max_size=8).map("".join)


@given(texts)
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)


@given(st.lists(texts | st.integers() | st.floats(allow_nan=False), max_size=4), st.booleans())
def test_any_json_keeps_its_shape(values, escaped):
    assert len(json.loads(redact(json.dumps({"v": values}, ensure_ascii=escaped)))["v"]) == len(values)


def test_every_part_of_a_message_is_covered_and_it_keeps_its_id():
    address = "ada@example.com"
    state = ProviderState("anthropic", json.dumps({"thinking": address}))
    for message in (
        Message("assistant", (state, Text(address), ToolCall("1", "mail", json.dumps({"to": address})))),
        Message("tool", (ToolResult("1", address),), name=address),
    ):
        clean = redact_message(message)
        assert address not in repr(clean) and clean.id == message.id
        assert redact_message(message) is clean is redact_message(clean)


def test_a_clean_message_is_the_same_object():
    message = Message("assistant", (ProviderState("gemini", '{"signature": "abc"}'), Text("Order 4471.")))
    assert redact_message(message) is message


def test_the_reason_names_the_kind_and_not_the_data():
    assert check(guard_setup("pii"), "ada@example.com").why == "It holds an e-mail address."
