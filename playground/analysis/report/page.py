"""A Report as one HTML page. Its own policy forbids it to fetch anything or to run any script but ours.

Request bodies are held so that what one repeats takes no more room. A body is runs of numbered lines.
A line is stretches of JSON, with a number wherever it quotes one of the texts that the page shows.
`report.js` puts a body together when it is opened.
"""

import base64
import hashlib
import json
import re
import time
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files
from itertools import groupby

from markupsafe import Markup

from playground.analysis.diff import fold_base64, lines_of
from playground.analysis.report.charts import chart_html
from playground.analysis.report.masking import JSON_STRING, Masker, decoded
from playground.analysis.report.report import Block, Chart, Findings, Messages, Payloads, Report, Table
from playground.core.media import Media, thumbnail_url
from playground.core.message import Message, ProviderBlock
from playground.text.secrets import mask_secrets
from playground.text.tables import table_html
from playground.text.wording import counted, evenly

_LONGEST_FIGURE = 40
_CUT_WORD = re.compile(r"(?<![!-~])[!-~]+…")
"""It may be half of a key, which would escape masking."""
_STRING = re.compile(JSON_STRING)
_NOT_IN_HTML = re.compile("[\0\ud800-\udfff]")


class Bodies:
    def __init__(self, shown: Mapping[str, int], masker: Masker) -> None:
        """`shown` numbers the texts on the page."""
        self._shown, self._masker = shown, masker
        self._numbers: dict[str, int] = {}
        self._lines: list[list[str | int]] = []
        self._bodies: list[list[list[int]]] = []

    def add(self, body: bytes) -> int:
        runs: list[list[int]] = []
        lines = lines_of(body)
        for line in lines:
            # Without its comma, a message is the same line whether or not it is the last.
            number = self._number(line.text if line is lines[-1] else line.text.removesuffix(","))
            if runs and runs[-1][1] == number:
                runs[-1][1] += 1
            else:
                runs.append([number, number + 1])
        self._bodies.append(runs)
        return len(self._bodies) - 1

    def as_json(self) -> str:
        """Masked, and safe inside a script element."""
        lines = [
            [self._masked(part) if isinstance(part, str) else part for part in line] for line in self._lines
        ]
        data = json.dumps({"lines": lines, "bodies": self._bodies}, ensure_ascii=False, separators=(",", ":"))
        return data.replace("<", "\\u003c")

    def _masked(self, part: str) -> str:
        # A stored body need not be JSON, and then no part of it is a string.
        return mask_secrets(self._masker.mask_json(part))

    def _number(self, line: str) -> int:
        if line not in self._numbers:
            self._numbers[line] = len(self._lines)
            self._lines.append(self._parts(fold_base64(line)))
        return self._numbers[line]

    def _parts(self, line: str) -> list[str | int]:
        self._masker.learn_json(line)
        parts: list[str | int] = []
        at = 0
        for found in _STRING.finditer(line):
            text = decoded(found[0])
            is_quoted = text in self._shown and json.dumps(text, ensure_ascii=False) == found[0]
            if is_quoted and len(text) > 12 and not _NOT_IN_HTML.search(text):
                parts += [line[at : found.start()], self._shown[text]]
                at = found.end()
        return [*parts, line[at:]]


MOST_PAYLOADS = 1000
"""In one list. Each takes time to read, however little room it then takes."""
_STYLE, _SCRIPT = (files(__package__).joinpath(f"report.{kind}").read_text("utf-8") for kind in ("css", "js"))
_POLICY = (
    "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; "
    f"script-src 'sha256-{base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'"
)
_FOOTER = "In requests, the data of files is cut short. What looked like a key, token or password is masked."
_PERSONAL_DATA = {
    True: "So are e-mail addresses and phone, card, account, id and IP numbers. Names and images are not.",
    False: "Personal data is not masked.",
}
_IMAGE_SIZE = (640, 640)


def as_html(report: Report, masker: Masker | None = None, continue_at: str = "") -> str:
    return _Page(report, masker or Masker()).html(continue_at)


class _Page:
    def __init__(self, report: Report, masker: Masker) -> None:
        """Reads all the messages and requests first, since any of them may give a secret away."""
        self._report, self._masker = report, masker
        self._blocks = [block for block in report.blocks if block.items]
        self._numbers: dict[str, int] = {}
        self._written: set[str] = set()
        for message in (
            each for block in self._blocks if isinstance(block, Messages) for each in block.items
        ):
            for _, text in _texts(message):
                self._numbers.setdefault(text, len(self._numbers))
                masker.learn(text)
        self._bodies = Bodies(self._numbers, masker)
        self._held = {
            id(payload): self._bodies.add(payload.body())
            for block in self._blocks
            if isinstance(block, Payloads)
            for payload in evenly(block.items, MOST_PAYLOADS)
        }

    def html(self, continue_at: str) -> str:
        report, sections = self._report, []
        for is_chart, blocks in groupby(self._blocks, lambda block: isinstance(block, Chart)):
            inner = "\n".join(map(self._block, blocks))
            sections.append(f'<div class="charts">{inner}</div>' if is_chart else inner)
        title = self._text(_CUT_WORD.sub("…", report.title))
        made = time.strftime("%d %B %Y, %H:%M UTC", time.gmtime())
        nav = f'<nav>This is a snapshot. <a href="{escape(continue_at)}">Continue in your own copy</a></nav>'
        advice = f"<b>{self._text(report.headline)}</b>{self._note(' '.join(filter(None, report.notes)))}"
        footer = f"{_FOOTER} {_PERSONAL_DATA[self._masker.personal_data]}"
        page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<title>{title}</title><style>{_STYLE}</style></head>
<body>{nav * bool(continue_at)}<main><p class="quiet">Context Playground report · {made}</p><h1>{title}</h1>
<div class="advice">{advice}</div>
{"".join(sections)}<footer class="quiet">{footer}</footer></main>
<script type="application/json" id="bodies">{self._bodies.as_json()}</script>
<script>{_SCRIPT}</script></body></html>
"""
        return page.encode(errors="replace").decode()

    def _text(self, text: str) -> str:
        return escape(self._masker.mask(text), quote=False).replace("\r", "&#13;").replace("\0", "\ufffd")

    def _note(self, text: str) -> str:
        return text and f'<p class="quiet">{self._text(text)}</p>'

    def _notice(self, text: str) -> str:
        return f'<div class="finding" role="note">{self._text(text)}</div>'

    def _block(self, block: Block) -> str:
        if isinstance(block, Chart):
            return chart_html(block)
        heading = f"<h2>{self._text(block.title)}</h2>"
        if isinstance(block, Findings):
            return heading + self._findings(block)
        if isinstance(block, Table):
            return heading + self._table(block)
        if isinstance(block, Messages):
            inner = "\n".join(
                self._message(number, message) + "".join(map(self._notice, block.notices.get(message.id, ())))
                for number, message in enumerate(block.items, 1)
            )
        else:
            inner = self._payloads(block)
        size = counted(len(block.items), "message" if isinstance(block, Messages) else "request")
        return (
            f'<details class="section"{"" if block.folded else " open"}><summary>{heading} '
            f'<span class="quiet">{size}</span></summary>{inner}</details>'
        )

    def _findings(self, block: Findings) -> str:
        cards = []
        for each in block.items:
            quotes = (f"<blockquote>{self._text(f'{q.place}: {q.text}')}</blockquote>" for q in each.quotes)
            why = self._text(f"{each.cost} {each.why}".strip())
            heading = f"<b>{self._text(each.message)}</b>"
            cards.append(f'<div class="finding">{heading}{"".join(quotes)}<div>{why}</div></div>')
        return "".join(cards)

    def _table(self, block: Table) -> str:
        header, *rows = (
            [Markup(self._text(cell)) for cell in row]
            for row in (block.items[0], *(each.values() for each in block.items))
        )
        is_prose = any(len(cell) > _LONGEST_FIGURE for row in rows for cell in row[1:])
        table = table_html(header, rows, "prose" if is_prose else "")
        return f'<div class="wide">{table}</div>{self._note(block.note)}'

    def _message(self, number: int, message: Message) -> str:
        result = message.tool_result
        facts = [
            message.name or (result.name if result else ""),
            "error" if result and result.is_error else "",
            "pinned" if message.pinned else "",
            "" if message.enabled else "switched off",
        ]
        parts = [self._note(label) + self._shown(text) for label, text in _texts(message)]
        parts += (self._note(each.label) + _image(each) for each in message.media)
        parts += (self._note(f"{p.name} block") for p in message.parts if isinstance(p, ProviderBlock))
        return (
            f'<article class="{message.role}"><b>{number}. {message.role}</b> <span class="quiet">'
            f"{self._text(' · '.join(filter(None, facts)))}</span>{''.join(parts)}</article>"
        )

    def _shown(self, text: str) -> str:
        """A long text that is already on the page, such as a system prompt, is filled in by the script."""
        if text not in self._written:
            self._written.add(text)
            return f'<div class="text" id="t{self._numbers[text]}">{self._text(text)}</div>'
        if len(text) > 200:
            return f'<div class="text" data-same="{self._numbers[text]}">The same text as above.</div>'
        return f'<div class="text">{self._text(text)}</div>'

    def _payloads(self, block: Payloads) -> str:
        held = [each for each in block.items if id(each) in self._held]
        some = f"These are {len(held):,} of them, evenly spaced. " if len(held) < len(block.items) else ""
        rows = (
            f'<details data-body="{self._held[id(each)]}"><summary>{self._text(each.label)} '
            f'<span class="quiet">{self._text(each.about)}</span></summary></details>'
            for each in held
        )
        about = f"{some}Open one to read it. Lines that the one above did not hold are shaded. {block.note}"
        return self._note(about) + "<noscript>Allow scripts to read requests.</noscript>" + "\n".join(rows)


def _texts(message: Message) -> Iterator[tuple[str, str]]:
    """Each with its label."""
    if message.reasoning:
        yield "Reasoning", message.reasoning
    if message.text:
        yield "Reply" if message.reasoning else "", message.text
    yield from ((f"Calls {call.name}", call.arguments) for call in message.tool_calls)


def _image(media: Media) -> str:
    """Empty for what is no image or is only an address."""
    source = thumbnail_url(media.data, _IMAGE_SIZE) if media.data and media.width else ""
    return source and f'<img alt="" src="{source}">'
