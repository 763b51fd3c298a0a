"""Makes the summaries and fact lists that a policy asks for, so that assembly only has to read them."""

import threading
from collections.abc import Callable

from playground.core.call import Call
from playground.engine.access import Access
from playground.engine.preview import Preview, prepare
from playground.engine.side_calls import ask
from playground.memory import next_note
from playground.store import Chat


def make_notes(chat: Chat, access: Access) -> Preview:
    """Makes every Note that the next request awaits, and returns that request."""
    while True:
        preview = prepare(chat, access, may_spend=True)
        if not make_next_note(chat, access, preview, "", threading.Event()):
            return preview


def make_next_note(
    chat: Chat,
    access: Access,
    preview: Preview,
    turn_id: str,
    cancel: threading.Event,
    on_call: Callable[[Call], None] = lambda call: None,
) -> bool:
    """False if the request awaits no Note. Each is saved as it is made, so a retry carries on from there."""
    job = next_note(preview.context.conversation, preview.policy, preview.inputs)
    if job is None:
        return False
    call = ask(
        chat,
        access,
        job.messages,
        job.kind,
        model=chat.setup.summary_model,
        reply_limit=job.reply_limit,
        turn_id=turn_id,
        cancel=cancel,
        on_call=on_call,
    )
    if call.outcome == "complete":
        chat.save_note(
            job.note(call.reply.text if call.reply else "", by_mock=not call.live, call_id=call.id)
        )
    return True
