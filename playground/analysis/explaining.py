"""Why did it say that? Each part of a request is left out, and we ask how likely some words then are.

This is context attribution by ablation (Cohen-Wang et al., ContextCite, arXiv 2409.00729). The words are
scored after the reply's own opening, and nothing is generated or stored. Parts are taken from the last to
the first, so that the server's cache still holds all that comes before each.
"""

import json
import math
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from playground.core.errors import InputError, ProviderError
from playground.core.job import Job
from playground.core.model import Model
from playground.local.process import Ticket, loaded
from playground.text.loose_json import Json
from playground.text.sentences import sentence_spans
from playground.wire import LocalServer, decode_request

LARGE = 3
"""Leaving out almost anything moves a probability a little. Only a change by this factor is called real."""
BLIND_SPOT = (
    "A fact that is stated twice, even in other words, shows no fall, since the other copy is still there."
)
_ONE_BY_ONE, _GROUPS = 16, 8
"""More parts than the first are measured in so many groups, and only groups that matter are opened."""


class RequestPart(NamedTuple):
    """A whole message of the request, or with `is_sentence` a sentence of it."""

    message: int
    text: str
    is_sentence: bool = False


@dataclass(frozen=True, slots=True)
class Omission:
    parts: tuple[RequestPart, ...]
    logprob: float
    change: float
    """The logarithm of the factor by which the probability changed."""

    @property
    def probability(self) -> float:
        return math.exp(self.logprob)

    @property
    def effect(self) -> str:
        """Empty if the change is too small to trust."""
        if abs(self.change) < math.log(LARGE):
            return ""
        return "falls" if self.change < 0 else "rises"


class _Stopped(Exception):
    pass


class Explanation(Job):
    """Its results can be read while it runs. `body` is the Chat Completions request that gave `reply`."""

    BUSY = "Another measurement is still running. Wait for it, or press Stop."

    def __init__(
        self,
        server: LocalServer,
        model: Model,
        body: bytes,
        reply: str,
        span: tuple[int, int],
        parts: Sequence[RequestPart] | None = None,
    ) -> None:
        super().__init__(object())
        self.model, self.reply, self.span, self.words = model, reply, span, reply[slice(*span)]
        self.messages = decode_request("openai-chat", body).messages
        self.parts = list(self._parts() if parts is None else parts)
        is_asked = parts is None and self.messages[-1].role == "user"
        self._question = self.parts.pop() if is_asked else None
        self.without_question: Omission | None = None
        """Not ranked with the rest: any answer is unlikely if nothing was asked."""
        self.logprob: float | None = None
        """Of the words, given the whole request."""
        self.omissions: list[Omission] = []
        self.together: Omission | None = None
        """Of all the parts that hold the words themselves, if there are several."""
        self.ahead = 0
        """How many others the model has to answer first."""
        self._server, self._body = server, json.loads(body)

    @property
    def probability(self) -> float | None:
        return None if self.logprob is None else math.exp(self.logprob)

    @property
    def ranked(self) -> list[Omission]:
        """The largest fall first."""
        return sorted(self.omissions, key=lambda each: each.logprob)

    @property
    def share_done(self) -> float:
        return sum(len(each.parts) for each in self.omissions) / max(1, len(self.parts))

    def work(self) -> None:
        try:
            with loaded(self.model).watched() if self.model.is_local else nullcontext():
                self._find_tokens()
                self.logprob = self._score(())
                if self._question:
                    self.without_question = self._without([self._question])
                self._measure(self.parts)
                said = re.compile(rf"(?<!\w){re.escape(self.words.strip())}(?!\w)", re.IGNORECASE)
                holders = [each for each in self.parts if said.search(each.text)]
                if len(holders) > 1:
                    self.together = self._without(holders)
        except _Stopped:
            return

    def _parts(self) -> list[RequestPart]:
        found = []
        for at, message in enumerate(self.messages):
            spans = list(sentence_spans(message.text)) if message.is_instruction else []
            if len(spans) > 1:
                found += [RequestPart(at, message.text[start:stop], True) for start, stop in spans]
            else:
                calls = (f"{call.name}({call.arguments})" for call in message.tool_calls)
                found.append(RequestPart(at, message.text or ", ".join(calls)))
        return list(dict.fromkeys(found))

    def _measure(self, parts: Sequence[RequestPart]) -> None:
        size = 1 if len(parts) <= _ONE_BY_ONE else math.ceil(len(parts) / _GROUPS)
        measured = []
        for start in reversed(range(0, len(parts), size)):
            measured.append(self._without(parts[start : start + size]))
            self.omissions = [*self.omissions, measured[-1]]
        for group in sorted(measured, key=lambda each: each.logprob):
            if len(group.parts) > 1 and group.effect:
                self._measure(group.parts)
                self.omissions = [each for each in self.omissions if each is not group]

    def _without(self, parts: Sequence[RequestPart]) -> Omission:
        assert self.logprob is not None
        logprob = self._score(parts)
        return Omission(tuple(parts), logprob, logprob - self.logprob)

    def _find_tokens(self) -> None:
        """The reply's tokens, and which of them the words touch."""
        self._ids, self._pieces = self._server.tokenize(self.reply, opens=False)
        added = sum(map(len, self._pieces)) - len(self.reply.encode())  # Some tokenizers put a space first.
        start, stop = (len(self.reply[:at].encode()) + added for at in self.span)
        ends = enumerate(accumulate(map(len, self._pieces)))
        self._scored = [at for at, end in ends if end > start and end - len(self._pieces[at]) < stop]

    def _score(self, left_out: Sequence[RequestPart]) -> float:
        prompt, total = self._server.tokenize(self._prompt(left_out))[0], 0.0
        with Ticket() as ticket:
            for ahead in ticket.wait(self.cancel) if self.model.is_local else ():
                self.ahead = ahead
            self.ahead = 0
            for at in self._scored:
                if self.cancel.is_set():
                    raise _Stopped
                piece = self._pieces[at]
                is_text = piece.decode(errors="ignore").encode() == piece
                total += self._server.logprob([*prompt, *self._ids[:at]], self._ids[at], is_text)
        return total

    def _prompt(self, left_out: Sequence[RequestPart]) -> str:
        """A message is emptied, and not removed, if it is the last or its template needs the turn."""
        messages: list[Json] = list(self._body["messages"])
        gone = {each.message for each in left_out if not each.is_sentence}
        texts = {each.message: self.messages[each.message].text for each in left_out}
        for each in left_out:
            texts[each.message] = re.sub(rf"{re.escape(each.text)}\s?", "", texts[each.message]).strip()
        for at, text in texts.items():
            kept = {key: value for key, value in messages[at].items() if key != "tool_calls"}
            messages[at] = kept | {"content": "" if at in gone else text}
        fewer = [each for at, each in enumerate(messages) if at not in gone or at == len(messages) - 1]
        try:
            prompt = self._server.apply_template(fewer, self._body.get("tools"))
        except ProviderError as error:
            if error.status is None or fewer == messages:
                raise
            prompt = self._server.apply_template(messages, self._body.get("tools"))
        return prompt or "\n"  # A base model's prompt may have nothing left.


def span_of(words: str, reply: str) -> tuple[int, int]:
    """Where the words first stand in the reply, as whole words if they do. With none, all of it."""
    if not reply.strip():
        raise InputError("That reply has no text to explain.")
    if not words.strip():
        return 0, len(reply)
    loose = r"\s+".join(map(re.escape, words.split()))
    for pattern in (rf"(?<!\w){loose}(?!\w)", rf"(?i)(?<!\w){loose}(?!\w)", f"(?i){loose}"):
        if found := re.search(pattern, reply):
            return found.span()
    raise InputError(f"The reply does not hold “{words[:80]}”. Choose words from: {reply[:200]}")


def percent(probability: float) -> str:
    """With two digits however small it is: 28%, 0.012%."""
    if probability < 1e-6:
        return "under 0.0001%"
    return "over 99%" if probability >= 0.995 else f"{100 * probability:.2g}%"
