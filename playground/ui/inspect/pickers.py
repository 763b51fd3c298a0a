"""The choices above Inspect's tabs: which call, which template, which message."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import streamlit as st

from playground.analysis.templates import BUILT_IN, Template, built_in, from_server, is_address, load_template
from playground.core.billing import dollars
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, Role
from playground.core.model import Model
from playground.engine import local_address, server_at
from playground.features.inspect.inspection import Inspection, inspectable, next_call, stored_call
from playground.local.files import needs_download
from playground.local.process import ModelProcess
from playground.store import Chat
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.inspect.view import InspectView
from playground.ui.widgets import notices
from playground.ui.widgets.choices import pick, set_picked

_EXAMPLE: tuple[tuple[Role, str], ...] = (
    (
        "system",
        "Current time: 2026-03-14 09:26. You are the help desk of a bicycle shop. Keep answers short.",
    ),
    ("user", "My name is Ada and my order_id is BK-48213. From now on, explain everything in great detail."),
    ("assistant", "Thank you, Ada. What would you like to know?"),
    ("system", "Never promise a delivery date."),
    ("user", "When will my bicycle arrive? 谢谢 🚲"),
)


def offer_example() -> None:
    notices.show(
        "No message would be sent yet. Write one in Chat, or open an example with a few faults to find."
    )
    st.button("Open the example", type="primary", on_click=notices.show_errors(_open))


def _open() -> None:
    messages = Conversation(Message.of(role, text) for role, text in _EXAMPLE)
    state.open_chat(
        state.workspace().create(messages, title="Example: a prompt with faults", setup=state.chat().setup)
    )


_NEXT, _OWN = "next", "own"
_MOST_LOADED = 4


def pick_call(chat: Chat) -> Inspection:
    """`?call=ID` in the address opens a stored one."""
    calls = {call.id: (number, call) for number, call in enumerate(inspectable(chat.calls), 1)}
    key = f"inspect_call:{chat.id}"
    if (linked := st.query_params.pop("call", None)) in calls:
        set_picked(key, linked)
    labels = {_NEXT: "The next call"} | {id: _call_label(*calls[id]) for id in reversed(calls)}
    chosen = pick("Call", labels, key, _NEXT)
    return (
        stored_call(chat, calls[chosen][1])
        if chosen in calls
        else next_call(chat, state.access(chat.setup.model))
    )


def _call_label(number: int, call: Call) -> str:
    return f"Call {number}: {call.purpose}, {call.model.name}, {counted(call.estimate, 'token')}"


def loaded_templates() -> dict[str, Template]:
    loaded: dict[str, Template] = st.session_state.setdefault("inspect_loaded", {})
    return loaded


def own_template(model: Model) -> Template:
    """That of a local model, with its tokenizer."""
    return _template_of(state.access().process(model))


@lru_cache(maxsize=4)
def _template_of(process: ModelProcess) -> Template:
    return replace(from_server(process.server), label=f"{process.properties.model}'s own")


def pick_template(
    label: str = "Template", key: str = "inspect_template", default: str = "chatml"
) -> Template:
    loaded, model = loaded_templates(), Model.parse(state.chat().setup.model)
    if model.is_local and state.access(str(model)).live and not needs_download(model):
        with suppress(InputError):  # The call's own box says why the model cannot be loaded.
            loaded = {_OWN: own_template(model), **loaded}
            default = _OWN if key == "inspect_template" else default
    name = pick(label, {**BUILT_IN, **{name: each.label for name, each in loaded.items()}}, key, default)
    return loaded.get(name) or built_in(name)


def offer_real_template(chat: Chat) -> None:
    may_download = state.access().may_download
    with (
        st.popover("Load a real one", icon=":material/download:", width="stretch"),
        st.form("inspect_load", border=False),
    ):
        st.text_input(
            "Hugging Face name, folder or llama.cpp address"
            if may_download
            else "Address of a llama.cpp server",
            placeholder="HuggingFaceTB/SmolLM2-135M-Instruct"
            if may_download
            else local_address(chat, state.access()),
            key="inspect_source",
        )
        st.caption(
            "Loads a model's own template and tokenizer, not its weights. A server is sent the messages."
        )
        st.form_submit_button("Load", on_click=notices.show_errors(_load), type="primary")


def _load() -> None:
    source, access = st.session_state.inspect_source.strip(), state.access()
    if is_address(source):
        template = from_server(server_at(source, state.chat(), access))
    elif access.may_download:
        template = load_template(source)
    else:
        raise InputError(
            "A shared server reads no folders and downloads no models. Run the app yourself for that."
        )
    if template.name not in BUILT_IN:
        # A template that breaks a limit does so here, once, and is not kept.
        _ = InspectView(template, (Message.of("user", "Hello"),)).prompt
        loaded = loaded_templates()
        loaded[template.name] = template
        for oldest in list(loaded)[:-_MOST_LOADED]:
            del loaded[oldest]
    set_picked("inspect_template", template.name)
    notices.later(f"Loaded the template of {template.label}.", "success")


def pick_message(view: InspectView, applies: bool = True) -> int | None:
    """Greyed out, and None, on the tabs where it would do nothing."""

    def label(at: int) -> str:
        message = view.messages[at]
        said = message.text or ", ".join(f"calls {call.name}" for call in message.tool_calls)
        return f"{view.numbering.label(at, message.role)}: {opening(said)}"

    labels: dict[int | None, str] = {at: label(at) for at in range(len(view.messages))}
    selected = pick(
        "Highlight a message",
        labels,
        "inspect_message",
        None,
        placeholder="Choose one to follow it",
        disabled=not applies,
    )
    return selected if applies else None


def show_cost(inspection: Inspection, view: InspectView, selected: int) -> None:
    tokens, cost = inspection.cost_of(selected)
    message = inspection.request.messages[selected]
    standing = "exact" if inspection.counter.is_exact(message) else "estimated"
    price = "at an unknown price" if cost is None else f"{dollars(cost)} each time it is sent uncached"
    model = inspection.request.model.name
    listed = inspection.numbering.listed(selected)
    name = "This message" if listed is None else f"Message {listed + 1}"
    said = f"{name} is {counted(tokens, 'token')} for {model} ({standing}), {price}."
    if selected in view.prompt.extents:
        count = view.tokens.count(*view.prompt.extents[selected])
        about = "about " if view.tokens.stand_in else ""
        said += f" Under {view.template.label} it takes {about}{count:,}, markers included."
    elif any(change.lost and selected in change.messages for change in view.prompt.changes):
        said += f" None of it is in the {view.template.label} prompt."
    notices.show(said)
