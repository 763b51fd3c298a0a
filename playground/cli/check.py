"""`playground check`: the usual reasons why a prompt fails or costs too much."""

from dataclasses import asdict, replace
from typing import Annotated

import typer

from playground.cli.files import read_with_skips
from playground.cli.options import ConversationOption, FileArgument, JsonOption, ModelOption
from playground.cli.output import FINDINGS, print_json, say
from playground.cli.render import TEMPLATE_HELP
from playground.core.model import Model
from playground.text.wording import counted


def check(
    file: FileArgument,
    conversation: ConversationOption = None,
    model: ModelOption = None,
    template: Annotated[str | None, typer.Option("--template", metavar="NAME", help=TEMPLATE_HELP)] = None,
    as_json: JsonOption = False,
) -> None:
    """Check every conversation in a file for common faults. Status 1 if any is found or skipped."""
    from playground.analysis.checks import NOTHING_FOUND, find_problems
    from playground.analysis.templates import load_template

    chosen = None if template is None else load_template(template)
    transcripts, skipped = read_with_skips(file, conversation)
    found = []
    for transcript in transcripts:
        setup = transcript.as_setup()
        setup = replace(setup, model=str(Model.parse(setup.model if model is None else model)))
        findings = find_problems(transcript.conversation, setup, transcript.documents, template=chosen)
        found += [(transcript.number, finding) for finding in findings]

    if as_json:
        rows = [
            {
                "rule": finding.rule,
                "message": finding.message,
                "why": finding.why,
                "quotes": [asdict(quote) for quote in finding.quotes],
                "conversation": number,
                "messages": [position + 1 for position in finding.messages],
            }
            for number, finding in found
        ]
        print_json({"findings": rows, "skipped": skipped})
    else:
        for number, finding in found:
            where = f"Conversation {number}: " if len(transcripts) > 1 else ""
            say(f"{where}[{finding.rule}] {finding.message}")
            for quote in finding.quotes:
                say(f"  {quote.place}: {quote.text}")
            say(f"  {finding.why}\n")
        verdict = counted(len(found), "finding") if found else "No findings"
        if skipped:
            say(f"{verdict} in what could be read, but part of the file was skipped.")
        else:
            say(f"{verdict}." if found else NOTHING_FOUND)
    if found or skipped:
        raise typer.Exit(FINDINGS)
