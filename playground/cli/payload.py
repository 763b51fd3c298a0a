"""`playground payload`: the exact request body."""

from playground.cli.choices import Choices, next_request, with_choices
from playground.cli.options import JsonOption
from playground.cli.output import print_exact


@with_choices
def payload(choices: Choices, as_json: JsonOption = False) -> None:
    """Print the exact body of the next request.

    The body is JSON with or without --json.
    """
    print_exact(next_request(choices).encoded.body.decode())
