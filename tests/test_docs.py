"""The docs work as written: their Python runs, their commands run, and their links lead somewhere.

Each page runs in an empty folder. A block opened with ```json title="chat.json" is saved there under
that name. `python` blocks run top to bottom, and then each `$ playground …` line of the `console` blocks.
Each command must end with the status, and print the output, that `EXPECTED` lists for it.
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
DOLLARS = r"\$\d[\d.,]*"
EXPECTED = {
    r"payload chat.txt --policy latest": (
        0,
        r'travel agent\."},{"role":"user","content":"What is my name\?"}]',
    ),
    r"count chat.txt .*--json": (0, r'"input_tokens": [1-9].*"model": "anthropic:'),
    r"send chat.txt": (0, r"^I was told “My name is Ada\.”$"),
    r"send chat.txt --message .*--json": (0, r'"name": "get_weather".*"city": "Tokyo".*"calls": 2'),
    r"convert chat.txt": (0, r'"role": "assistant",\s+"content": "Hello, Ada\. Where to\?"'),
    r"compare \S+agent.json": (0, rf"Policy.*Cost.*\nagent .*{DOLLARS}"),
    r"compare \S+coding.json .*--json": (
        0,
        r'"policy": "full".*"cost_usd": \d.*"policy": "tokens:2000,step=500"',
    ),
    r"compare \S+planning.json .*": (0, rf"retrieve:1000 [^\n]*{DOLLARS}[^\n]* 100%"),
    r"experiment names.yaml --csv \S+": (1, r"Everything +100%.*Last turn +0%"),
    r"experiment names.yaml --estimate": (0, rf"^6 trials\. Estimated cost: {DOLLARS}"),
    r"convert support.csv --to markdown": (0, r"## User\s+My order is late\.\s+## Assistant"),
    r"count support.md": (0, r"^[1-9]\d* input tokens"),
    r"render chat.json --template gpt-oss": (
        0,
        r"<\|start\|>user<\|message\|>Hello<\|end\|><\|start\|>assistant$",
    ),
    r"check chat.json --template gpt-oss --json": (1, r'"rule": "role-order".*"text": "Be brief\."'),
    r"report chat.txt": (0, r"^<!doctype html>.*<title>chat\.txt</title>"),
    r"report chat.txt --compare": (0, rf"<title>Memory policies.*{DOLLARS}"),
    r"send weather.json .*": (0, r'get_weather\({"city": "Tokyo"}\).*"temperature_c"'),
    r"payload weather.json .*": (0, r'<passage label=\\"\w+\.md#\d'),
    r"trace calls.jsonl": (0, rf"1 call.*{DOLLARS}.*I am Ada\."),
    r"trace calls.jsonl --call 1": (0, r'"model": "gpt-4o".*"content": "I am Ada\."'),
}
"""By a pattern of the whole command: its status, and a pattern that its output holds."""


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


def expected_of(command):
    if command.endswith("--help"):
        return 0, "Usage: playground"
    for pattern, expected in EXPECTED.items():
        if re.fullmatch(pattern, command):
            return expected
    pytest.fail(f"Add what `playground {command}` prints to EXPECTED.")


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
        if opens_the_app or "--live" in words:
            # Asking for help still refuses an unknown option, and starts and spends nothing.
            words.append("--help")
        command, result = " ".join(words), run(*words)
        status, output = expected_of(command)
        assert result.exit_code == status, f"playground {command}\n{result.stderr}"
        assert re.search(output, result.stdout, re.DOTALL), f"playground {command}\n{result.stdout}"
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
