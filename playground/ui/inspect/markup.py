"""A window of a prompt, a body or a token sequence as HTML. Every text that goes in is escaped."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

from playground.analysis.templates import Prompt
from playground.features.inspect.sequence import Cluster

Range = tuple[int, int]
_SIGNS = {" ": "·", "\n": "↵", "\t": "→", "\r": "␍"}
_KEYS = {
    "marker": "role marker",
    "lookalike": "typed text that looks like a marker",
    "added": "added by the template",
    "tools": "tool definitions",
}


def pane(html: str, *classes: str) -> str:
    return f'<div class="cp-pane cp-mono {" ".join(classes)}" tabindex="0">{html}</div>'


def legend(prompts: Iterable[Prompt], *more: str) -> str:
    kinds = {stretch.kind for prompt in prompts for stretch in prompt.stretches}
    keys = [f'<span class="cp-{kind}">{label}</span>' for kind, label in _KEYS.items() if kind in kinds]
    keys += [f"<span>{each}</span>" for each in more]
    return f'<div class="cp-legend cp-quiet">{" ".join(keys)}</div>'


def marked(text: str, window: Range, picked: Sequence[Range]) -> str:
    at, stop = window
    html = []
    for left, right in picked:
        left, right = max(left, at), min(right, stop)
        if left < right:
            html += [escape(text[at:left]), f"<mark>{escape(text[left:right])}</mark>"]
            at = right
    return "".join([*html, escape(text[at:stop])])


def prompt_html(prompt: Prompt, window: Range, picked: Range | None) -> str:
    first = max(0, bisect_right(prompt.stretches, window[0], key=lambda stretch: stretch.start) - 1)
    html = []
    for stretch in prompt.stretches[first:]:
        if stretch.start >= window[1]:
            break
        shown = max(stretch.start, window[0]), min(stretch.stop, window[1])
        html.append(
            f'<span class="cp-{stretch.kind}">{marked(prompt.text, shown, [picked] if picked else [])}</span>'
        )
    return "".join(html)


def tokens_html(
    clusters: Iterable[Cluster],
    *,
    ids: bool = False,
    prompt: Prompt | None = None,
    picked: Range | None = None,
) -> str:
    def is_picked(cluster: Cluster) -> bool:
        return bool(picked and picked[0] < cluster.start + len(cluster.text) and cluster.start < picked[1])

    html = []
    for inside, run in groupby(clusters, is_picked):
        drawn = "".join(_token(cluster, ids, prompt) for cluster in run)
        html.append(f"<mark>{drawn}</mark>" if inside else drawn)
    return "".join(html)


def _token(cluster: Cluster, ids: bool, prompt: Prompt | None) -> str:
    kind = (
        prompt.stretch_at(cluster.start + len(cluster.text) // 2).kind if prompt and prompt.stretches else ""
    )
    classes = ["cp-token", "cp-marker" if kind == "marker" else f"cp-t{cluster.index % 4}"]
    if kind == "lookalike":
        classes.append("cp-lookalike")
    numbers = "+".join("?" if number is None else str(number) for number in cluster.ids)
    title = f"token {cluster.index + 1:,}: id {numbers}"
    note = f"<small>{numbers}</small>" if ids else ""
    if len(cluster.ids) > 1:
        classes.append("cp-split")
        note = note or f"<sup>×{len(cluster.ids)}</sup>"
        title += ", bytes " + " + ".join(piece.hex(" ") for piece in cluster.pieces)
    shown = "".join(map(_visible, cluster.text))
    line_break = "<br>" if "\n" in cluster.text else ""
    return f'<span class="{" ".join(classes)}" title="{title}">{shown}{note}</span>{line_break}'


def _visible(letter: str) -> str:
    """Whitespace and invisible characters cost tokens too, so each gets a sign."""
    if letter in _SIGNS:
        return _SIGNS[letter]
    if unicodedata.category(letter) in ("Cc", "Cf", "Zs", "Zl", "Zp") or "\ufe00" <= letter <= "\ufe0f":
        return f"‹U+{ord(letter):04X}›"
    return escape(letter)


def quotation(place: str, text: str) -> str:
    return f'<div class="cp-quote"><span class="cp-quiet">{escape(place)}</span><br>{escape(text)}</div>'
