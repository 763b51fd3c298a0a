"""`playground render`: the one text that a chat template makes of the next request."""

from typing import Annotated

from typer import Option

from playground.cli.choices import Choices, next_request, with_choices
from playground.cli.options import JsonOption
from playground.cli.output import print_exact, print_json, warn
from playground.core.errors import InputError

TEMPLATE_HELP = (
    "chatml, llama3, mistral, gemma, deepseek, phi, gpt-oss or base; or a model's folder, "
    "its Hugging Face name, or the address of a llama.cpp server."
)


@with_choices
def render(
    choices: Choices,
    template: Annotated[str, Option("--template", metavar="NAME", help=TEMPLATE_HELP)] = "chatml",
    as_json: JsonOption = False,
) -> None:
    """Print the prompt that a chat template makes of the next request.

    What the template added, dropped, merged or moved goes to standard error.
    """
    from playground.analysis import templates
    from playground.analysis.numbering import by_id
    from playground.features.inspect.sequence import tokens_of_prompt

    chosen = templates.load_template(template)
    upcoming = next_request(choices, encoded=False)
    request = upcoming.request
    numbering = by_id(request.messages, upcoming.context.conversation)
    prompt = templates.render(chosen, request.messages, request.tools, numbering)
    if prompt.refusal:
        raise InputError(f"{prompt.refusal} Change the messages, or choose another template.")
    for change in prompt.changes:
        warn(change.text, label=change.kind.capitalize())
    if not as_json:
        print_exact(prompt.text)
        return
    print_json(
        {
            "prompt": prompt.text,
            "changes": [
                {
                    "kind": change.kind,
                    "message": change.text,
                    "messages": [at + 1 for at in map(numbering.listed, change.messages) if at is not None],
                }
                for change in prompt.changes
            ],
            "token_ids": tokens_of_prompt(prompt).ids if chosen.tokenizer else None,
        }
    )
