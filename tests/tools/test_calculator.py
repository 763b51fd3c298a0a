import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.errors import InputError
from playground.tools.builtin import calculate


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * 4", 14),
        (" (2 + 3) * 4 =", 20),
        ("0.1 + 0.2", 0.3),
        ("2^10", 1024),
        ("2 ** 64", 18446744073709551616),
        ("7 // 2 + 7 % 2", 4),
        ("1,250 × 4 ÷ 2", 2500),
        ("（１＋２）＊３", 9),
        ("15% of 80", 12),
        ("80 * 15%", 12),
        ("max(1,200)", 200),
        ("round(SQRT(2), 3)", 1.414),
        ("-3²", -9),
        ("6 x 7", 42),
    ],
)
def test_arithmetic_as_people_write_it(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1/0", "divides by zero"),
        ("9**9**9", "digits"),
        ("0.5 ** -99999", "digits"),
        ("10**299 * 10**299", "digits"),
        ("round(5, -10**200)", "digits"),
        ("1e999", "digits"),
        ("sqrt(-1)", "no real value"),
        ("(-8) ** 0.5", "no real value"),
        ("-" * 400 + "1", "deep"),
        ("(" * 240 + "1" + ")" * 240, "cannot be read"),
        ("1+" * 5000 + "1", "longer than"),
        ("__import__('os')", "cannot be read"),
        ("(1).real", "cannot be read"),
        ("'a' * 9", "cannot be read"),
        ("1,5 + 1", "cannot be read"),
        ("80 + 15%", "ambiguous"),
        ("", "cannot be read"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_calculated_is_refused_with_its_cause(expression, cause):
    with pytest.raises(InputError, match=cause):
        calculate(expression)


@given(st.lists(st.sampled_from([*"0129+-*/%^().,e ", "99", "**", "log(", "round(", "\0"]), max_size=12))
def test_any_text_gives_a_number_or_a_refusal(pieces):
    try:
        assert isinstance(calculate("".join(pieces)), int | float)
    except InputError as error:
        assert "expression" in str(error)
