"""Leads the user through debugging one instruction, in five steps, on their own request."""

from dataclasses import dataclass, replace
from functools import partial
from html import escape

import streamlit as st

from playground.analysis.explaining import Explanation
from playground.analysis.finding import Fix
from playground.analysis.numbering import of_call
from playground.core.errors import InputError
from playground.engine import Access
from playground.engine.completions import llama_server
from playground.features.experiments.run import Result
from playground.features.experiments.runner import ExperimentJob, start
from playground.features.experiments.tries import Tries
from playground.features.inspect import debugging
from playground.features.inspect.debugging import Suspect, Versions
from playground.features.inspect.inspection import Inspection
from playground.features.inspect.sequence import LONG_CONTEXT, place
from playground.store import Chat, Scratch
from playground.text.secrets import mask_secrets
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.experiments.replies import Reply, asked_html, open_payload, turns_html
from playground.ui.inspect import findings, forms, panes
from playground.ui.inspect.view import InspectView
from playground.ui.widgets import notices
from playground.ui.widgets.choices import pick
from playground.ui.widgets.explanation import show_explanation
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal

STEPS = (
    "1. Read the prompt",
    "2. Find competing text",
    "3. Check position",
    "4. Check tokens",
    "5. Change one thing",
)
_QUOTED = 6
_VERDICTS = {
    "falls": "The reply leans on your instruction: without it, this opening is much less likely.",
    "rises": "Your instruction works against this reply, and lost. Look for a sentence that it leans on.",
    "": "Your instruction hardly moves this reply. Look for a sentence that it leans on.",
}


@dataclass(frozen=True)
class _Case:
    suspect: Suspect
    at: int | None
    """Its message's position in the request."""
    span: panes.Range | None
    """Where it is in the prompt."""
    opposed: list[Suspect]
    related: list[Suspect]


def show_debugger(chat: Chat, inspection: Inspection, view: InspectView) -> None:
    if not inspection.call:
        findings.offer_undo(chat)
    found = debugging.suspects(inspection.conversation, inspection.conversation_numbering)
    suspects = {f"{each.place}:{each.text}": each for each in found}
    if not suspects:
        notices.show("There is no instruction here yet. Add a system message in Chat.")
        return
    model = inspection.request.model
    is_real = state.access(str(model)).live
    can_measure = is_real and model.provider in ("local", "compatible")
    if not can_measure:
        who = model.name if is_real else "The mock"
        st.caption(
            literal(
                f"{who} cannot measure how much a sentence moves the reply. To see that in step 2, choose "
                "the small model or a llama.cpp server in Chat."
            )
        )
    labels = {
        name: f"{opening(mask_secrets(each.text), 120)} — {each.place}" for name, each in suspects.items()
    }
    name = pick("Which instruction is not being followed?", labels, "inspect_suspect", next(iter(labels)))
    suspect = suspects[name]
    at = debugging.sent_at(suspect, view.messages)
    offset = None if at is None else view.prompt.find(at, suspect.text)
    span = None if offset is None else (offset, offset + len(suspect.text))
    case = _Case(suspect, at, span, *debugging.rivals(suspect, list(suspects.values()), view.messages))

    st.session_state.setdefault("inspect_step", STEPS[0])
    step = st.segmented_control(
        "Step", STEPS, required=True, key="inspect_step", label_visibility="collapsed"
    )
    number = STEPS.index(step or STEPS[0])
    if number == 4:
        _change(case, chat, inspection)
        return
    if number == 1:
        if can_measure:
            with notices.shown_here():
                _measure(case, list(suspects.values()), chat, inspection)
        else:
            _compete(case)
    elif _is_read(case, view):
        {0: _read, 2: _position, 3: _tokens}[number](case, view)
    st.button(
        f"Next: {STEPS[number + 1][3:].lower()}",
        type="primary",
        on_click=st.session_state.update,
        args=({"inspect_step": STEPS[number + 1]},),
    )


def _is_read(case: _Case, view: InspectView) -> bool:
    if case.at is None:
        notices.show(
            "It is not in the request: the memory policy or a switch left its message out.", "warning"
        )
    elif not panes.is_refused(view) and case.span is None:
        notices.show(f"It is sent, but the {view.template.label} template drops or alters it.", "warning")
    return case.span is not None


def _read(case: _Case, view: InspectView) -> None:
    notices.show(f"The template ({view.template.label}) passes it on. Read what stands around it.", "success")
    for change in view.prompt.changes:
        if case.at in change.messages or change.kind == "added":
            notices.show(change.text)
    panes.prompt_pane(view.prompt, case.span, "inspect_debug_prompt")


def _compete(case: _Case) -> None:
    if case.opposed:
        notices.show("The model cannot follow both it and these:", "warning")
        st.html(
            "".join(panes.quotation(each.place, mask_secrets(each.text)) for each in case.opposed[:_QUOTED])
        )
    else:
        notices.show(
            "No sentence was found to contradict it on length, language, format, capitals or what is "
            "forbidden. Only the wording was compared, so read the other instructions too."
        )
    if case.related:
        st.caption("These are on the same subject, so read them too:")
        st.html(
            "".join(panes.quotation(each.place, mask_secrets(each.text)) for each in case.related[:_QUOTED])
        )


def _measure(case: _Case, everything: list[Suspect], chat: Chat, inspection: Inspection) -> None:
    """The likeliest rivals come first, since only so many sentences are measured."""
    model, sentences = inspection.request.model, [case.suspect, *case.opposed, *case.related, *everything]
    call, reply = debugging.last_exchange(chat, inspection)
    body = chat.workspace.body(call.id)
    parts = debugging.parts_for(sentences, body)
    if not any(part.text == case.suspect.text for part in parts):
        notices.show(
            "It was not in the request that got the last reply, so it cannot have moved it.", "warning"
        )
        return
    st.caption(
        "This leaves out the instruction, and each other sentence that could compete with it, in turn."
    )
    asked = (body, reply, case.suspect.text)
    if st.button("Measure", icon=":material/bar_chart:"):
        if earlier := st.session_state.get("inspect_measured"):
            earlier[1].cancel.set()
        server = llama_server(chat, state.access(str(model)), model)
        job = Explanation(server, model, body, reply, debugging.opening_words(reply), parts).start()
        st.session_state.inspect_measured = asked, job
    measured, job = st.session_state.get("inspect_measured", (None, None))
    if measured == asked:
        if job.done.is_set() and (own := next((e for e in job.omissions if e.parts == (parts[0],)), None)):
            notices.show(_VERDICTS[own.effect])
        show_explanation(job, of_call(job.messages, chat, call))


def _position(case: _Case, view: InspectView) -> None:
    landmark = place(view.prompt, view.tokens, "instruction", case.at or 0, case.suspect.text)
    total = len(view.tokens)
    after = total - (landmark.first or 0) - landmark.length
    said = f"It starts at {forms.where(landmark, total)}. The reply is {counted(after, 'token')} after it."
    if total < LONG_CONTEXT:
        said += " This prompt is too short for position to be the likely cause."
    notices.show(said, "warning" if landmark.buried else "success")
    st.html(forms.map_html([landmark], total, ["instruction"]))
    st.caption(literal(f"{forms.NOT_ATTENTION} {view.tokenizer_note}"))


def _tokens(case: _Case, view: InspectView) -> None:
    clusters = view.tokens.covering(*(case.span or (0, 0)))
    size = sum(len(cluster.ids) for cluster in clusters)
    notices.show(
        f"It is {counted(size, 'token')}. Look for a name or key in many pieces, or an invisible character. "
        "A model sees pieces and not letters, so rules about spelling or counting often fail."
    )
    st.html(panes.pane(panes.tokens_html(clusters, ids=True, prompt=view.prompt), "cp-tokens", "cp-ids"))
    st.caption(literal(view.tokenizer_note))


def _change(case: _Case, chat: Chat, inspection: Inspection) -> None:
    suspect, access = case.suspect, state.access(chat.setup.model)
    others = {
        fix.label: fix for fix in debugging.other_changes(suspect, case.opposed, inspection.conversation)
    }
    left, right = st.columns(2)
    label = left.radio(
        "The one change", ["Reword it", *others], key="inspect_change", persist_state="session"
    )
    wording = suspect.text
    if label not in others:
        wording = right.text_input(
            "New wording", suspect.text, key=f"inspect_wording:{suspect.text}", persist_state="session"
        )
    question = right.text_input(
        "Question for both",
        placeholder="The last one, asked again",
        key="inspect_question",
        persist_state="session",
    )
    try:
        fix = others.get(label) or debugging.reword(suspect, wording)
        versions = debugging.versions_of(inspection.conversation, fix, question)
    except InputError as error:
        notices.show(str(error))
        return
    if versions.after == versions.before:
        notices.show("Nothing is changed yet. Type a new wording, or clear it to take the sentence out.")
        return
    findings.show_differences(inspection.conversation, versions.kept, inspection.conversation_numbering)

    trial = (chat.id, inspection.body, suspect.place, suspect.text, label, wording, question, access.live)
    results = st.session_state.setdefault("inspect_trial", {})
    with st.container(horizontal=True, vertical_alignment="center"):
        send = st.button("Send both versions", type="primary", icon=":material/send:")
        st.caption(
            literal(f"Two real calls to {inspection.request.model.name}, billed to this conversation.")
            if access.live
            else "The mock follows only simple instructions. For a real test, choose a model in Chat."
        )
    if send:
        with notices.shown_here():
            results.update(trial=trial, job=_send_both(chat, access, inspection, versions, fix))
    if results.get("trial") == trial:
        with st.spinner("Sending both versions"):
            results["job"].done.wait()
        _show_versions(results["job"].run, versions)
        if not inspection.call:
            findings.offer_change(
                chat, "Keep this change", inspection.conversation, versions.kept, key="keep", done=fix.label
            )


def _send_both(
    chat: Chat, access: Access, inspection: Inspection, versions: Versions, fix: Fix
) -> ExperimentJob:
    setup = replace(
        inspection.setup, stored_transcript=False, mock=replace(inspection.setup.mock, words_per_second=0)
    )
    openings = {
        name: Scratch(chat.workspace, chat.id, messages, setup, inspection.notes, inspection.documents)
        for name, messages in (
            ("As it is", versions.before),
            (f"Changed: {fix.label.lower()}"[:80], versions.after),
        )
    }
    return start(Tries.of(chat, access.live, openings), access, concurrency=1)


def _show_versions(tries: Tries, versions: Versions) -> None:
    branches = map(tries.branch, tries.trials())
    cells = [[Reply(each.results[0] if each.results else Result(error=each.error))] for each in branches]
    asked = next(each for each in reversed(versions.before) if each.role == "user")
    html = turns_html(
        [escape(each.name) for each in tries.experiment.variants], [(asked_html("user", asked), cells)]
    )
    clickable(html, "inspect-versions", partial(open_payload, tries.workspace))
