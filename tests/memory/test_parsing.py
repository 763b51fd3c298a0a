import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.errors import InputError
from playground.memory import OPTIONS, PRESETS, parse_policy


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("FULL", "full"),
        (" window ", "window:20"),
        ("Window 0", "window:0"),
        ("Tokens: 4,000, Step = 1k,", "tokens:4000,step=1000"),
        ("window：20，summary", "window:20,summary"),
        ("summary:900,summary", "summary:900"),
        ("hybrid=800,embed,mask,first=2", "hybrid:800,first=2,mask,embed"),
    ],
)
def test_a_policy_is_read_as_people_type_it(typed, meant):
    assert str(parse_policy(typed)) == meant


@pytest.mark.parametrize("name", PRESETS)
def test_every_option_of_every_preset_round_trips(name):
    options = [f"{each}=2" if OPTIONS[each].takes else each for each in PRESETS[name].options]
    policy = parse_policy(",".join([name, *options]))
    assert all(getattr(policy, each) for each in PRESETS[name].options)
    assert parse_policy(str(policy)) == policy


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("windw:20", "Did you mean window?"),
        ("", "full, latest, window:20, tokens:4000, lru:4000, summary:4000, retrieve:4000, hybrid:4000"),
        ("tokens:4000,stp=3", "step=N, first=N, mask, keep=N"),
        ("tokens:4000,embed", "not an option of tokens"),
        ("tokens:0", "1 or more"),
        ("window:-1", "whole number of messages"),
        ("tokens:4000 step=5", "after a comma"),
        ("full:3", "takes no size"),
        ("tokens:400,step=400", "below 400"),
        ("tokens:400,step", "Write step=N"),
        ("tokens:400,mask=no", "takes no value"),
        ("tokens:400,step=1,step=2", "twice"),
        ("tokens:" + "9" * 5000, "at most 300"),
    ],
)
def test_a_mistake_is_told_with_the_valid_choices(typed, says):
    with pytest.raises(InputError) as refusal:
        parse_policy(typed)
    assert says in str(refusal.value)


@given(st.lists(st.sampled_from([*PRESETS, *OPTIONS, *":=, -k\n²", "0", "100"]), max_size=7).map("".join))
def test_any_text_is_a_policy_that_round_trips_or_an_input_error(text):
    try:
        policy = parse_policy(text)
    except InputError:
        return
    assert parse_policy(str(policy)) == policy
