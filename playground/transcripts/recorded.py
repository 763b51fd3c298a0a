"""A recorded conversation as a Transcript, and a Transcript as the calls that it implies."""

from collections import Counter

from playground.core.trace import RecordedConversation
from playground.transcripts.kept_parameters import kept_parameters
from playground.transcripts.logs.thread import Thread
from playground.transcripts.own_model import own_model
from playground.transcripts.transcript import Transcript


def as_transcript(recorded: RecordedConversation) -> Transcript:
    """With the model that answered most often, and the tools and parameters of its last call."""
    replies = {message.call_id for message in recorded.messages}
    calls = [call for call in recorded.calls if call.id in replies] or recorded.calls
    ((name, _),) = Counter(call.model_name for call in calls).most_common(1)
    last = next(call for call in reversed(calls) if call.model_name == name)
    if last.model and last.model != own_model(name, last.protocol):
        name = str(last.model)
    parameters, unused = kept_parameters(last.parameters)
    return Transcript(
        recorded.title,
        recorded.messages,
        last.tools,
        name,
        parameters=parameters,
        unused=unused,
        protocol=last.protocol,
        recorded=recorded,
    )


def as_recorded(transcript: Transcript) -> RecordedConversation | None:
    """Each reply was a call, and so is a request that has none yet. None if it is empty."""
    thread = Thread()
    facts = {
        "tools": transcript.tools,
        "model_name": transcript.model,
        "model": transcript.own_model,
    }
    for message in (each for each in transcript.conversation if each.enabled):
        if message.role == "assistant" and thread.now.context:
            thread.call(message, message.at, **facts)
        else:
            thread.add(message, message.at)
    if (context := thread.now.context) and not thread.calls:
        thread.call(None, context[-1].at, **facts)
    calls = tuple(thread.calls)
    return RecordedConversation(transcript.title, calls, thread.now.messages) if calls else None
