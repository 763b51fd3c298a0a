"""The field for each of the Parameters that a variant may set."""

import json
from collections.abc import Callable
from typing import Any

import streamlit as st

from playground.core.message import check_size
from playground.core.parameters import CACHE_LIFETIMES, EFFORTS, TOOL_MODES, Parameters
from playground.core.ranges import range_of
from playground.features.experiments.factors import FACTORS
from playground.ui.widgets.binding import bound

_DEFAULT = "Model's default"
_CHOICES = {"effort": EFFORTS, "cache_lifetime": CACHE_LIFETIMES, "tool_choice": TOOL_MODES}
_EXAMPLES = {"output_schema": '{"type": "object", "properties": {}}', "extra": '{"top_k": 40}'}
_MOST_IN_A_BROWSER = 2**53 - 1


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else str(value)


def show_parameter(factor: str, key: str, value: Any, save: Callable[[Any], object]) -> None:
    label = FACTORS[factor]
    if factor in _CHOICES:
        st.selectbox(
            label,
            list(dict.fromkeys([*_CHOICES[factor], *filter(None, [value])])),
            index=None,
            placeholder=_DEFAULT,
            accept_new_options=factor == "tool_choice",
            **bound(key, value or None, save),
        )
    elif factor in _EXAMPLES:
        field = bound(key, value, lambda text: save(check_size(text)))
        st.text_area(f"{label} (JSON)", height=90, placeholder=_EXAMPLES[factor], **field)
    elif factor == "stop":
        field = bound(key, list(value), lambda texts: save(tuple(texts)))
        st.multiselect(label, value, accept_new_options=True, placeholder="Type one", **field)
    elif factor in ("temperature", "top_p"):
        valid = range_of(Parameters, factor)
        least, most = float(valid.low), float(valid.high)
        st.number_input(label, least, most, None, 0.1, placeholder=_DEFAULT, **bound(key, value, save))
    else:
        valid = range_of(Parameters, factor)
        low, high = int(max(valid.low, -_MOST_IN_A_BROWSER)), int(min(valid.high, _MOST_IN_A_BROWSER))
        shown = None if value is None else max(low, min(value, high))
        st.number_input(label, low, high, None, placeholder=_DEFAULT, **bound(key, shown, save))
