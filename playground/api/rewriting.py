"""A policy and cache markers applied to a whole request body, for `playground record`."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from playground import wire
from playground.api.application import Application
from playground.api.shapes import KEYS
from playground.core.errors import InputError
from playground.core.model import Model, ProtocolName
from playground.core.request import CacheLifetime, Parameters, Request
from playground.families import family_of
from playground.memory import Policy
from playground.text.loose_json import Json
from playground.transcripts.file_setup import own_model
from playground.wire import breakpoints
from playground.wire.anthropic.request import stop_thinking_if_unopened
from playground.wire.changes import Adjustments

_STORED = ("previous_response_id", "conversation", "cachedContent", "cached_content")


@dataclass(frozen=True, slots=True)
class Rewriter:
    policy: Policy | None
    cache: bool
    lifetime: CacheLifetime | None
    tell: Callable[[str], None]

    def __post_init__(self) -> None:
        if self.policy and (self.policy.summarises or self.policy.keeps_facts):
            raise InputError(
                f"{self.policy} has a model write a summary or facts, and the proxy makes no call of its "
                "own. "
                "Choose a policy without them, or use apply_policy in your program."
            )

    def __call__(self, protocol: ProtocolName, path: str, text: str) -> str:
        """The text itself if nothing changes. Raises InputError if it cannot be changed safely."""
        try:
            body = json.loads(text)
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise InputError("It is not a JSON object.")
        name = wire.decode_request(protocol, {"model": body.get("model"), KEYS[protocol][1]: []}, path).model
        model = own_model(name.name, protocol) or name
        is_changed = self._apply_policy(protocol, model, body)
        is_changed |= model.protocol == protocol and self._mark(model, body)
        return json.dumps(body, ensure_ascii=False, separators=(",", ":")) if is_changed else text

    def _apply_policy(self, protocol: ProtocolName, model: Model, body: Json) -> bool:
        apart, key = KEYS[protocol]
        if not self.policy:
            return False
        if stored := next((name for name in _STORED if body.get(name)), ""):
            raise InputError(f"The provider holds its history, under {stored}.")
        if isinstance(body.get(key), str):
            return False
        system = body.get(apart) or body.get("system_instruction") if apart else None
        application = Application(
            body.get(key) or [],
            str(self.policy),
            model=str(model),
            system=system,
            tools=body.get("tools"),
            protocol=protocol,
        )
        messages, context = application.changes()
        if context.over_budget:
            self.tell(f"Some requests go over the budget of {self.policy}, since part of each is never cut.")
        if messages is None:
            return False
        body[key] = messages
        if protocol == "anthropic" and stop_thinking_if_unopened(body):
            self.tell(
                "Thinking is switched off for the rest of a turn whose opening thinking had to be left out."
            )
        return True

    def _mark(self, model: Model, body: Json) -> bool:
        """A program's own markers stay where they are."""
        rules = family_of(model).cache
        if not (self.cache and rules and rules.opt_in and breakpoints.takes_breakpoints(model)):
            return False
        if any(breakpoints.marked(body)) and not self.lifetime:
            return False
        asked = Parameters(cache_control=True, cache_lifetime=self.lifetime)
        breakpoints.place(body, Request(model, (), (), asked), Adjustments())
        return True
