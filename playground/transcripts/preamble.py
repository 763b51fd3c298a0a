"""What stands above the first speaker in typed text or Markdown."""

from playground.core.notice import Notice
from playground.transcripts.format import Found

_LONGEST_TITLE = 200


def read_preamble(text: str) -> tuple[str, list[Found]]:
    """Its first line as a title, and a remark unless it was plainly nothing more than that."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not lines:
        return "", []
    title = lines[0].lstrip("#").strip()[:_LONGEST_TITLE]
    if len(lines) == 1 and lines[0].startswith("#"):
        return title, []
    remark = (
        "The text above the first speaker is not a message, so its first line became the title. "
        'If it is a system prompt, put "System:" before it.'
    )
    return title, [Notice(remark, "note" if len(" ".join(lines)) <= _LONGEST_TITLE else "skipped")]
