"""What stands above the first speaker in typed text or Markdown."""


def read_preamble(text: str) -> tuple[str, list[str]]:
    """Its first line as a title, and a remark unless it was plainly nothing more than that."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not lines:
        return "", []
    title = lines[0].lstrip("#").strip()[:200]
    if len(lines) == 1 and lines[0].startswith("#"):
        return title, []
    return title, [
        "The text above the first speaker is not a message, so its first line became the title. "
        'If it is a system prompt, put "System:" before it.'
    ]
