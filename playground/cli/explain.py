"""`playground explain`: which part of a request made some words of the reply likely."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from playground.cli import options
from playground.cli.choices import Choices, open_chat
from playground.cli.compare_output import progress_line
from playground.cli.files import read_one
from playground.cli.output import note, print_json, say
from playground.core.errors import InputError, PlaygroundError
from playground.core.model import SMALL_MODEL, Model
from playground.text.wording import opening

if TYPE_CHECKING:
    from playground.analysis.explaining import Omission
    from playground.analysis.numbering import Numbering


def explain(
    file: options.FileArgument,
    words: Annotated[
        str, Option("--words", metavar="TEXT", help="Words of the last reply. Default: all of it.")
    ] = "",
    conversation: options.ConversationOption = None,
    model: Annotated[
        str,
        Option(
            "--model", metavar="PROVIDER:NAME", help="A local: model, or a llama.cpp server's compatible:."
        ),
    ] = "",
    policy: options.PolicyOption = None,
    live: Annotated[bool, Option("--live", help="Needed for a server. A local: model always runs.")] = False,
    base_url: options.BaseUrlOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Leave out each message in turn, and show how likely some words of the last reply then are.

    The model is the file's own if it can be measured, or else local:smol.
    """
    from playground.analysis.explaining import BLIND_SPOT, Explanation, percent, span_of
    from playground.analysis.numbering import by_content, by_id
    from playground.engine import make_notes
    from playground.engine.completions import llama_server

    transcript = read_one(file, conversation)
    messages, own = transcript.conversation, Model.parse(transcript.as_setup().model)
    last = next((at for at in reversed(range(len(messages))) if messages[at].role == "assistant"), 0)
    if not last:
        raise InputError("There is no reply to explain. End the file with an assistant message.")
    if last < len(messages) - 1:
        note(f"This explains the last reply, message {last + 1}. What follows it plays no part.")
    span = span_of(words, messages[last].text)
    chosen = Model.parse(model) if model else own
    if not model and not (own.provider == "compatible" or str(own).startswith(SMALL_MODEL)):
        chosen = Model.parse("compatible:default" if base_url else SMALL_MODEL)
        note(f"This measures what {chosen} makes of the request, whichever model wrote the reply.")
    if chosen.provider == "compatible" and not live:
        raise InputError("The mock has no probabilities. Add --live to ask the server.")
    choices = Choices(file, model=str(chosen), policy=policy, live=True, base_url=base_url)
    chat, access = open_chat(choices, replace(transcript, conversation=messages.upto(last)), keeps=False)
    server, asked = llama_server(chat, access, chosen), make_notes(chat, access)
    if asked.context.window and asked.context.tokens > asked.context.window:
        raise InputError(asked.obstacle)
    job = Explanation(server, chosen, asked.encoded.body, messages[last].text, span).start()
    with progress_line() as progress:
        while not job.done.wait(0.05):
            progress("Measuring", min(1, job.share_done))
    if job.probability is None or job.error:
        raise PlaygroundError(job.error)
    sent = asked.request.messages
    numbering = by_id(sent, messages)
    if len(sent) != len(job.messages):
        held = sorted(at for at in numbering.positions or () if at is not None)
        numbering = by_content(job.messages, messages, held=held)
    if as_json:
        print_json(
            {
                "words": job.words,
                "model": str(chosen),
                "probability": job.probability,
                "without": [_row(each, numbering) for each in job.ranked],
                "together": job.together and _row(job.together, numbering),
                "without_question": job.without_question and _row(job.without_question, numbering),
            }
        )
        return
    say(f"“{opening(job.words, 80)}” has {percent(job.probability)} given the whole request. Without:")
    for each in filter(None, (*job.ranked, job.together, job.without_question)):
        place = numbering.name(part.message for part in each.parts)
        if each is job.without_question:
            say("And without the question itself:")
        said = opening(" ".join(part.text for part in each.parts), 60)
        say(f"{percent(each.probability):>14}  {each.effect or 'similar':<7} {place}: {said}")
    note(BLIND_SPOT)


def _row(omission: "Omission", numbering: "Numbering") -> dict[str, object]:
    positions = dict.fromkeys(numbering.listed(part.message) for part in omission.parts)
    numbers = [at + 1 for at in positions if at is not None]
    return {
        "message": numbers[0] if numbers else None,
        "messages": numbers,
        "text": "\n".join(part.text for part in omission.parts),
        "probability": omission.probability,
        "effect": omission.effect or None,
    }
