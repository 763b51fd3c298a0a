"""`playground prices`: how old the price list is, and its update."""

from typing import Annotated

from typer import Option

from playground.cli.options import JsonOption
from playground.cli.output import print_json, say
from playground.core.errors import InputError


def prices(
    update: Annotated[bool, Option("--update", help="Download the newest list, and keep it.")] = False,
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="Where to get it. Default: genai-prices' own address."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say how old the price list is, or update it."""
    from playground.families.table import today
    from playground.pricing import price_data, update_prices

    if url and not update:
        raise InputError("--url is used only with --update. Give both.")
    data = update_prices(url or "") if update else price_data()
    if as_json:
        print_json({"source": data.name, "dated": str(data.dated)})
    else:
        say(data.age(today()))
