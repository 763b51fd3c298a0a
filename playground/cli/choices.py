"""Choices: a FILE with the options that shape its next request, and the Chat that they describe."""

import inspect
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from playground.cli import options
from playground.cli.compare_output import progress_line
from playground.cli.files import read_bytes, read_documents, read_one, read_tools
from playground.cli.output import note, warn
from playground.core.call import Step
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.errors import InputError, Notice
from playground.core.model import Model
from playground.core.request import PARAMETER_NAMES
from playground.core.setup import CustomTool, GuardSetup, Setup, ToolSetup

if TYPE_CHECKING:
    from playground.engine import Access, Destination, Preview
    from playground.store import Chat, Workspace
    from playground.transcripts import Transcript

_UNPAIRED_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Choices:
    """Each None leaves the file's own setup in force, or else the default."""

    file: options.FileArgument
    conversation: options.ConversationOption = None
    model: options.ModelOption = None
    policy: options.PolicyOption = None
    live: options.LiveOption = False
    base_url: options.BaseUrlOption = None
    reply_limit: options.ReplyLimitOption = None
    temperature: options.TemperatureOption = None
    top_p: options.TopPOption = None
    stop: options.StopOption = None
    seed: options.SeedOption = None
    logprobs: options.LogprobsOption = None
    effort: options.EffortOption = None
    thinking_budget: options.ThinkingBudgetOption = None
    output_schema: options.OutputSchemaOption = None
    tool_choice: options.ToolChoiceOption = None
    extra: options.ExtraOption = None
    window: options.WindowOption = None
    cache_control: options.CacheControlOption = None
    cache_lifetime: options.CacheLifetimeOption = None
    tool: options.ToolOption = None
    tools: options.ToolsOption = None
    documents: options.DocumentsOption = None
    guard: options.GuardOption = None


def with_choices(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command every option of Choices. It receives them as its first argument."""
    shared = inspect.signature(Choices).parameters
    parameters = [*shared.values(), *list(inspect.signature(command).parameters.values())[1:]]

    @wraps(command)
    def run(**values: Any) -> None:
        command(Choices(**{name: values.pop(name) for name in shared}), **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def open_workspace(live: bool) -> "Workspace":
    """Live calls go in the app's own store, so that its spend caps hold. The mock's leave no trace."""
    from playground.store import Store

    return (Store.default() if live else Store.in_memory()).workspace()


def access_for(live: bool, base_url: str | None) -> "Access":
    from playground.engine import Access

    return replace(Access.from_environment(live, base_url or ""), download=download)


def download(model: Model) -> None:
    """Asks first, if there is a terminal to ask in. A script that names the model has chosen it."""
    from playground.local.files import BUILT_IN, DOWNLOAD_MB, Download, missing_runtime, models_folder

    if reason := missing_runtime():
        raise InputError(reason)
    note(
        f"{BUILT_IN[model.name].title} is a download of {DOWNLOAD_MB} MB, which is kept in {models_folder()}."
    )
    if sys.stdin.isatty() and not typer.confirm("Download it now?", default=True, err=True):
        raise InputError("Nothing was downloaded.")
    job = Download(model.name).start()
    with progress_line() as progress:
        while not job.done.wait(0.2):
            progress(job.doing.partition(":")[0], job.share)
    if job.error:
        raise InputError(job.error)


def note_unused_address(base_url: str | None, live: bool) -> None:
    if base_url and not live:
        note("The mock answers, since --base-url is called only with --live.")


def open_chat(
    choices: Choices, transcript: "Transcript | None" = None, keeps: bool = True
) -> "tuple[Chat, Access]":
    """`transcript` is the file, if it has been read. Unless it `keeps` them, live calls leave no trace."""
    from playground.tools import schema_faults

    transcript = transcript or read_one(choices.file, choices.conversation)
    setup = _setup(transcript, choices)
    _note_what_is_unused(transcript, choices)
    for fault in schema_faults(custom.tool for custom in setup.tools.custom):
        warn(fault)
    documents = (*transcript.documents, *read_documents(choices.documents or ()))
    access = access_for(choices.live, choices.base_url)
    chat = open_workspace(choices.live and keeps).create(
        transcript.conversation,
        title=transcript.title,
        setup=setup,
        kind="command",
        notes=transcript.notes,
        documents=tuple({document.name: document for document in documents}.values()),
    )
    return chat, access


def next_request(choices: Choices, encoded: bool = True) -> "Preview":
    """The request that `send` would make. The Notes that it needs are made first.

    Unless it is to be shown `encoded`, what its protocol would change is not remarked on.
    """
    from playground.engine import make_notes
    from playground.local.files import missing_runtime, needs_download

    chat, access = open_chat(choices)
    model = Model.parse(chat.setup.model)
    if choices.model and model.is_local and not (needs_download(model) or missing_runtime()):
        # Its own counts cost nothing, so they need no --live.
        access = access if access.live else replace(access, live=True, live_at=_only(chat, access, model))
    _guard_input(chat, access)
    upcoming = make_notes(chat, access)
    context = upcoming.context
    warn_of_unpaired(context)
    for trouble in filter(None, (context.over_budget, context.overflow, context.shortened)):
        warn(trouble)
    note_remarks((*upcoming.remarks, *(upcoming.encoded.changes if encoded else ())))
    return upcoming


def _only(chat: "Chat", access: "Access", model: Model) -> "frozenset[Destination]":
    return frozenset({access.target(model, chat.workspace.settings()).server})


def note_remarks(remarks: Iterable[Notice]) -> None:
    for remark in dict.fromkeys(remarks):
        if remark.kind != "routine":
            (warn if remark.kind == "refusal" else note)(remark.text)


def troubles_in(steps: Iterable[Step]) -> list[str]:
    """Guards that fired and tools that failed. A rule explains a pass only if it had nothing to go by."""
    return [
        f"{step.label}: {step.detail}"
        for step in steps
        if step.kind != "call" and (step.alert or (step.kind == "guard" and step.detail and not step.call_id))
    ]


def warn_of_unpaired(context: Context) -> None:
    """Chat dims a tool call or result that has lost its partner. Here it would vanish unseen."""
    from playground.memory import UNPAIRED

    spans = [span for span in context.spans if span.why in UNPAIRED and not span.sent]
    for span in spans[:_UNPAIRED_SHOWN]:
        last = f" to {span.stop}" if span.stop > span.start + 1 else ""
        warn(f"Message {span.start + 1}{last} is not sent: {span.why}.")
    if more := sum(span.stop - span.start for span in spans[_UNPAIRED_SHOWN:]):
        warn(f"{more:,} more tool calls and results have no partner, and are not sent.")


def note_models(transcripts: "Iterable[Transcript]", chosen: str | None) -> None:
    """Says if the file's own model cannot be used, or if the one that is used is retired."""
    from playground.families import retirement_notice

    notes = []
    for transcript in transcripts:
        model = Model.parse(transcript.as_setup().model if chosen is None else chosen)
        if chosen is None and transcript.model and not (transcript.setup or transcript.own_model):
            named = transcript.model[:80]
            notes.append(f"The file's model, {named}, is not known, so {model} is used. Choose with --model.")
        notes.append(retirement_notice(model))
    for each in dict.fromkeys(filter(None, notes)):
        note(each)


def _note_what_is_unused(transcript: "Transcript", choices: Choices) -> None:
    note_models([transcript], choices.model)
    if transcript.unused:
        note(f"These parts of the file's request are not sent: {', '.join(transcript.unused)}.")
    note_unused_address(choices.base_url, choices.live)


def _guard_input(chat: "Chat", access: "Access") -> None:
    """What the input guards' rules would do to the new messages. Judges are left to `send`: they cost."""
    from playground.engine import guards_on, new_input, rule_on

    rules = [guard for guard in guards_on(chat.setup, "input") if not guard.judge]
    for message in new_input(chat.conversation) if rules else ():
        ruling = rule_on(chat, access, rules, message.text, "", threading.Event())
        for trouble in troubles_in(ruling.steps):
            warn(trouble)
        if ruling.fallback:
            warn("A guard blocks the new message, so this request would not be sent.")
        elif ruling.text != message.text:
            chat.change(partial(Conversation.replacing, message=message.with_text(ruling.text)))


def _setup(transcript: "Transcript", choices: Choices) -> Setup:
    from playground.memory import parse_policy
    from playground.wire import with_values

    setup = transcript.as_setup()
    setup = replace(
        setup,
        model=str(Model.parse(setup.model if choices.model is None else choices.model)),
        policy=str(parse_policy(setup.policy if choices.policy is None else choices.policy)),
        tools=_with_builtin(_with_listed(setup.tools, choices.tools), choices.tool or []),
        guards=_with_guards(setup.guards, choices.guard or []),
        mock=replace(setup.mock, words_per_second=0),
        window=choices.window or setup.window,
        room_for_reasoning=setup.room_for_reasoning and choices.reply_limit is None,
    )
    flags = {name: value for name in PARAMETER_NAMES if (value := getattr(choices, name, None)) is not None}
    flags |= {name: _json_or_file(flags[name]) for name in ("output_schema", "extra") if flags.get(name)}
    return with_values(setup, flags, Model.parse(setup.model))


def _json_or_file(value: str) -> str:
    from playground.text.decoding import decode_text

    return value if value.lstrip().startswith(("{", "[")) else decode_text(read_bytes(Path(value)))


def _with_listed(tools: ToolSetup, path: Path | None) -> ToolSetup:
    """A listed tool takes the place of the transcript's tool of the same name."""
    listed = {tool.name: CustomTool(tool) for tool in (read_tools(path) if path else ())}
    return replace(
        tools,
        builtin=tuple(name for name in tools.builtin if name not in listed),
        custom=(*(custom for custom in tools.custom if custom.tool.name not in listed), *listed.values()),
    )


def _with_builtin(tools: ToolSetup, names: list[str]) -> ToolSetup:
    """A built-in tool takes the place of the file's tool of the same name."""
    from playground.tools import BUILTIN

    for name in names:
        if name not in BUILTIN:
            raise InputError(f"There is no built-in tool {name!r}. Choose from {', '.join(BUILTIN)}.")
    return replace(
        tools,
        builtin=tuple(dict.fromkeys([*tools.builtin, *names])),
        custom=tuple(custom for custom in tools.custom if custom.tool.name not in names),
    )


def _with_guards(guards: tuple[GuardSetup, ...], flags: list[str]) -> tuple[GuardSetup, ...]:
    """A flag that names one of the file's guards changes its action, and keeps its other settings."""
    from playground.guards import guard_setup

    by_name = {guard.name: guard for guard in guards}
    for asked in map(guard_setup, flags):
        by_name[asked.name] = replace(by_name.get(asked.name, asked), action=asked.action)
    return tuple(by_name.values())
