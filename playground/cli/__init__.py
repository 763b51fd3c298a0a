"""The `playground` command. Each subcommand is one file and one line in COMMANDS.

Every command's file is imported to print `--help`, so each imports what it needs from beyond
`core` and `cli` inside its function.
"""

from collections.abc import Callable

from playground.cli.check import check
from playground.cli.compare import compare
from playground.cli.convert import convert
from playground.cli.count import count
from playground.cli.experiment import experiment
from playground.cli.explain import explain
from playground.cli.forecast import forecast
from playground.cli.frame import make_app
from playground.cli.payload import payload
from playground.cli.prices import prices
from playground.cli.record import record
from playground.cli.render import render
from playground.cli.report import report
from playground.cli.send import send
from playground.cli.trace import trace

COMMANDS: list[Callable[..., None]] = [
    payload,
    count,
    send,
    explain,
    convert,
    render,
    check,
    trace,
    compare,
    experiment,
    record,
    report,
    forecast,
    prices,
]

app = make_app(COMMANDS)


def main() -> None:
    app(prog_name="playground")
