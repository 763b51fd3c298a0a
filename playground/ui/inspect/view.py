"""Some messages under one template, worked out only when asked for, and kept between reruns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from playground.analysis.numbering import AS_LISTED, Numbering
from playground.analysis.templates import Prompt, Template, built_in, render
from playground.core.message import Message
from playground.core.request import Tool
from playground.features.inspect.sequence import Landmark, Tokens, landmarks, tokens_of_prompt

_KEPT = 3


@dataclass(frozen=True)
class InspectView:
    template: Template
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    numbering: Numbering = AS_LISTED

    @cached_property
    def prompt(self) -> Prompt:
        return render(self.template, self.messages, self.tools, self.numbering)

    @cached_property
    def tokens(self) -> Tokens:
        return tokens_of_prompt(self.prompt)

    @cached_property
    def landmarks(self) -> list[Landmark]:
        return landmarks(self.prompt, self.tokens)

    @property
    def tokenizer_note(self) -> str:
        name = self.tokens.tokenizer.name
        if self.tokens.stand_in:
            return (
                f"Split by a stand-in tokenizer ({name}), with each marker as one token. "
                f"{self.template.label}'s own pieces, ids and count will differ."
            )
        return f"Split by the model's own tokenizer ({name})."

    @property
    def size(self) -> str:
        about = "about " if self.tokens.stand_in else ""
        return f"{about}{len(self.tokens):,} tokens"


def view_of(
    template: Template | str,
    messages: Sequence[Message],
    tools: Sequence[Tool] = (),
    numbering: Numbering = AS_LISTED,
) -> InspectView:
    wanted = InspectView(
        built_in(template) if isinstance(template, str) else template,
        tuple(messages),
        tuple(tools),
        numbering,
    )
    kept: list[InspectView] = st.session_state.get("inspect_views", [])
    found = next((each for each in kept if each == wanted), wanted)
    st.session_state.inspect_views = [found, *(each for each in kept if each is not found)][:_KEPT]
    return found
