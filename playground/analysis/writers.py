"""Who writes the Notes that a replayed policy asks for."""

from collections.abc import Callable, Hashable

from playground.core.billing import Usage
from playground.core.errors import ProviderError
from playground.core.events import Finished
from playground.core.model import PROVIDERS
from playground.core.note import Note
from playground.core.request import Request
from playground.core.setup import MockSetup, Setup
from playground.memory import NoteJob
from playground.mock import MockServer, MockState
from playground.pricing import ModelFacts
from playground.wire import Endpoint, encode, stream

Writer = Callable[[NoteJob], tuple[Note, Usage]]


class MockWriter:
    """The mock, without the store. Policies and probes often ask for the same Note, so each is made once."""

    def __init__(self, summariser: ModelFacts) -> None:
        model = self._model = summariser.model
        server = MockServer(
            model, window=None, cache=None, state=MockState(), setup=MockSetup(words_per_second=0)
        )
        self._endpoint = Endpoint(
            model.provider, PROVIDERS[model.provider].base_url, "mock", transport=server
        )
        self._replies: dict[Hashable, tuple[str, Usage]] = {}

    def __call__(self, job: NoteJob) -> tuple[Note, Usage]:
        key = (job.reply_limit, *(message.digest for message in job.messages))
        if key not in self._replies:
            setup = Setup(reply_limit=job.reply_limit)
            self._replies[key] = self._ask(setup.request(job.messages, model=self._model))
        text, usage = self._replies[key]
        return job.note(text, by_mock=True), usage

    def _ask(self, request: Request) -> tuple[str, Usage]:
        *_, last = stream(self._endpoint, request, encode(request))
        if not isinstance(last, Finished) or last.usage is None:
            raise ProviderError("The mock did not finish a summary. Try again.", "cut")
        return last.message.text, last.usage
