"""Input past each stated limit is refused quickly, in a process that has little memory to spare.

Quickly means within a cap on CPU time, which a busy machine does not use up.
"""

import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.needs import ROOT

SPARE_BYTES = 256 * 2**20
CPU_SECONDS = 3
CASES = {}


def case(message):
    """Registers a function that makes an input, and returns the call that must refuse it."""
    return lambda make: CASES.setdefault(make.__name__, (make, message)) and make


def zipped(name, pieces):
    data = io.BytesIO()
    with (
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w") as file,
    ):
        file.writelines(pieces)
    return data.getvalue()


def importing(data):
    from playground.transcripts import read_transcripts

    return lambda: read_transcripts(data)


def sparse_file(opening, size):
    from playground.cli.files import read_bytes

    with open("large", "wb") as file:
        file.write(opening)
        file.truncate(size)
    return lambda: read_bytes(Path("large"))


def document(name, data):
    from playground.tools import read_document

    return lambda: read_document(name, data)


def template(source, seconds=CPU_SECONDS):
    """`seconds` keeps the template's own time limit from being the first one reached on a slow machine."""
    from playground.analysis.templates import load_template, render, sandbox
    from playground.core.message import Message

    sandbox.CPU_SECONDS = seconds
    Path("template.jinja").write_text(source)
    return lambda: render(load_template("template.jinja"), [Message.of("user", "Hello")]).text


def restoring(data):
    from playground.store import Store

    workspace = Store.in_memory().workspace()
    return lambda: workspace.restore(data)


def export(**conversation):
    whole = {
        "format": "context-playground",
        "version": 1,
        "conversations": [{"messages": [], **conversation}],
    }
    return json.dumps(whole).encode()


@case("limit is 500,000")
def message():
    from playground.engine import Access, finish_turn
    from playground.store import Store

    chat, text = Store.in_memory().workspace().create(), "a" * 500_001
    return lambda: finish_turn(chat, text, Access())


@case("limit is 500,000")
def imported_message():
    return importing(json.dumps([{"role": "user", "content": "a" * 20_000_000}]).encode())


@case("limit of 1,000 MB")
def import_size():
    return sparse_file(b"[", 1_000_000_001)


@case("limit of 4,000 MB")
def zip_size():
    return sparse_file(b"PK\x03\x04", 4_000_000_001)


@case("unzips to 1,001 MB")
def unzipped_size():
    return importing(zipped("conversations.json", [b" " * 1_000_000] * 1001))


@case("zips nested more than 2 deep")
def zip_nesting():
    return importing(zipped("a.zip", [zipped("b.zip", [zipped("c.json", [b"[]"])])]))


@case("nested more than 100 levels")
def json_nesting():
    return importing(b"[" * 2_000_000 + b"]" * 2_000_000)


@case("limit is 20 MB")
def document_size():
    return document("notes.txt", b"a" * 20_000_001)


@case("limit is 2,000,000 characters")
def document_length():
    return document("notes.txt", b"ab\n" * 6_600_000)


@case("limit is 1,000")
def pdf_pages():
    from tests.tools.pdf import pdf

    return document("book.pdf", pdf(*["Page"] * 1001))


@case("at most 200 documents")
def document_count():
    from playground.core.document import Document
    from playground.tools import attach

    return lambda: attach(
        [Document(f"{number}.md", "Text") for number in range(200)], Document("new.md", "Text")
    )


@case("over 200,000 characters")
def template_size():
    return template("a" * 200_001)


@case("time limit")
def template_time():
    return template("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", 1)


@case("memory limit")
def template_memory():
    return template(
        "{% set n = namespace(s='ab') %}{% for i in range(40) %}{% set n.s = n.s ~ n.s %}{% endfor %}"
    )


@case("far more text")
def template_output():
    return template("{% for a in range(99999) %}" + "a" * 1000 + "{% endfor %}")


@case("limit is 2,000")
def pattern_size():
    from playground.text.patterns import matches

    return lambda: matches("a" * 2001, "a")


@case("more than 2 seconds")
def pattern_time():
    from playground.text.patterns import matches

    return lambda: matches("(a+)+$", "a" * 60 + "!")


@case("limit is 100,000")
def schema_size():
    from playground.text.patterns import schema_problem

    return lambda: schema_problem(json.dumps({"title": "a" * 100_000}), "1")


@case("limit is 1,000,000,000")
def export_size():
    return restoring(bytes(1_000_000_001))


@case("over 15,000,000 values")
def export_values():
    return restoring(b"[" + b"{}," * 30_000_000 + b"{}]")


@case("nested more than 40 deep")
def export_nesting():
    return restoring(b"[" * 1_000_000 + b"]" * 1_000_000)


@case("over 10,000 items")
def export_list():
    return restoring(export(messages=[{"role": "user", "parts": [{"kind": "text", "text": "a"}] * 10_001}]))


@case("request of over 64,000,000 bytes")
def export_request():
    return restoring(export(chunks=["a" * 1000, *([at] * 10 for at in range(12))]))


def refuse_under_caps(name):
    """The child's whole life. The caps start once the input is made and the code is loaded."""
    import resource
    import time

    from playground.core.errors import InputError

    attempt = CASES[name][0]()
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    # Only the soft limits, so that a child process of the product's can still set its own.
    for limit, most in (
        (resource.RLIMIT_AS, in_use + SPARE_BYTES),
        (resource.RLIMIT_CPU, round(time.process_time()) + CPU_SECONDS),
    ):
        resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))
    try:
        attempt()
    except InputError as refusal:
        print(refusal)


def in_a_child(name, folder):
    code = f"import sys; sys.path.insert(0, {str(ROOT)!r}); import tests.test_limits as limits; "
    code += f"limits.refuse_under_caps({name!r})"
    return subprocess.run(
        [sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, timeout=120
    )


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


@case("")
def control():
    return lambda: bytearray(2 * SPARE_BYTES)


def test_the_memory_cap_is_in_force(tmp_path):
    assert "MemoryError" in in_a_child("control", tmp_path).stderr


@pytest.mark.parametrize("name", [name for name, (_, message) in CASES.items() if message])
def test_input_past_a_limit_is_refused_within_the_caps(name, tmp_path):
    if name == "pdf_pages":
        pytest.importorskip("pypdf")
    ended = in_a_child(name, tmp_path)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert re.search(CASES[name][1], ended.stdout), ended.stdout
