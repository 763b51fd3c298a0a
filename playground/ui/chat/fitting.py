"""Says what was changed to fit a request to its model, or why it will be refused."""

from collections.abc import Sequence

from playground.core.notice import Notice
from playground.ui.widgets import notices
from playground.ui.widgets.text import with_code


def fitting_html(remarks: Sequence[Notice], folded: bool = True) -> str:
    """Empty if there is nothing to say but how the protocol always packs a request."""
    refusals = (remark.text.replace("`", "") for remark in remarks if remark.kind == "refusal")
    html = "".join(notices.as_html(refusal, "error") for refusal in refusals)
    changes = [with_code(remark.text) for remark in remarks if remark.kind == "change"]
    if not changes:
        return html
    summary = f"<summary><b>Changed to fit ({len(changes)})</b> <span>{changes[0]}</span></summary>"
    items = "".join(f"<li>{change}</li>" for change in changes)
    return f'{html}<details class="cp-fitting"{"" if folded else " open"}>{summary}<ul>{items}</ul></details>'
