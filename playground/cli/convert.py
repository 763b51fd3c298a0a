"""`playground convert`: any transcript to OpenAI Chat messages, JSONL or Markdown."""

from typing import Annotated, Literal

import typer

from playground.cli.files import read_all, read_one
from playground.cli.options import ConversationOption, FileArgument, JsonOption
from playground.cli.output import print_exact
from playground.core.errors import InputError


def convert(
    file: FileArgument,
    conversation: ConversationOption = None,
    to: Annotated[
        Literal["json", "jsonl", "markdown"],
        typer.Option("--to", case_sensitive=False, help="The format to print."),
    ] = "json",
    as_json: JsonOption = False,
) -> None:
    """Print a transcript as OpenAI Chat messages, JSONL or Markdown.

    JSON holds one conversation. JSONL and Markdown hold all of the file's, unless --conversation
    picks one.
    """
    from playground.transcripts import write_json, write_jsonl, write_markdown

    if to == "json":
        print_exact(write_json([read_one(file, conversation)]))
    elif as_json:
        raise InputError(f"--json and --to {to} ask for different formats. Give only one.")
    else:
        print_exact((write_jsonl if to == "jsonl" else write_markdown)(read_all(file, conversation)))
