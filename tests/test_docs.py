"""The docs work as written: their Python runs, their commands run, and their links lead somewhere.

Each page runs in an empty folder. A block opened with ```json title="chat.json" is saved there under
that name. `python` blocks run top to bottom, and then each `$ playground …` line of the `console` blocks.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.cli.running import run
from tests.needs import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
PARSER = MarkdownIt("commonmark").enable("table")


def tokens_of(page):
    return PARSER.parse(page.read_text(encoding="utf-8"))


def blocks_of(page, language=None):
    fences = [token for token in tokens_of(page) if token.type == "fence"]
    return [fence for fence in fences if language is None or fence.info.split()[:1] == [language]]


def python_of(page):
    """The page's Python, each line where it stands on the page, so that a traceback points there."""
    source = ""
    for block in blocks_of(page, "python"):
        source += "\n" * (block.map[0] + 1 - source.count("\n")) + block.content
    return source


def commands_of(page):
    """Each command's words, and the file that its output is sent to, if any."""
    for block in blocks_of(page, "console"):
        for line in block.content.replace("\\\n", " ").splitlines():
            if found := re.match(r"\$ (?:\w+=\S* )*(?:playground|scripts/run)(?= |$)(.*)", line):
                words = shlex.split(found[1], comments=True)
                end = next((at for at, word in enumerate(words) if word in ("|", ">", "&&")), len(words))
                yield words[:end], words[end + 1] if words[end : end + 1] == [">"] else None


def links_of(page):
    for token in tokens_of(page):
        for child in [token, *(token.children or ())]:
            if child.type in ("link_open", "image"):
                yield child.attrGet("href") or child.attrGet("src")
            elif child.type in ("html_block", "html_inline"):
                yield from re.findall(r'(?:src|srcset|href)="([^"]+)"', child.content)


def anchors_of(page):
    tokens = tokens_of(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


@each_page([page for page in PAGES if python_of(page) or any(commands_of(page))])
def test_examples_run_as_written(page, tmp_path, monkeypatch):
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("playground", "examples", "docs"):
        if (ROOT / name).is_dir():
            Path(name).symlink_to(ROOT / name)
    for block in blocks_of(page):
        if title := re.search(r'title="([\w.-]+)"', block.info):
            Path(title[1]).write_text(block.content, encoding="utf-8")

    exec(compile(python_of(page), page, "exec"), {"__name__": "__main__"})

    for words, target in commands_of(page):
        opens_the_app = not words or words[0].startswith("-")
        # Asking for help still refuses an unknown option, and starts and spends nothing.
        result = run(*words, *["--help"] * (opens_the_app or "--live" in words))
        assert result.exit_code in (0, 1), f"playground {shlex.join(words)}\n{result.stderr}"
        if target:
            Path(target).write_bytes(result.stdout_bytes)


@each_page(PAGES)
def test_relative_links_lead_to_a_file_and_its_heading(page):
    broken = []
    for link in links_of(page):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        has_anchor = url.fragment and target.suffix == ".md"
        if not target.exists() or (has_anchor and unquote(url.fragment) not in anchors_of(target)):
            broken.append(link)
    assert broken == []


def test_the_command_reference_matches_help():
    script = ROOT / "scripts" / "write-reference.py"
    checked = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
