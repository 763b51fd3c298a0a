import pytest

from playground.core.document import Document
from playground.core.errors import InputError
from playground.tools import attach, citations, read_document
from tests.tools.pdf import pdf

TEXT = "# Café\n\n退货 takes a week."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "  \n"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    data = f"\n{TEXT}\n\n".replace("\n", line_end).encode(encoding)
    assert read_document("a.md", data) == Document("a.md", TEXT)


@pytest.mark.parametrize("name", ["manual.pdf", "MANUAL.PDF", "manual"])
def test_a_pdf_gives_the_text_of_every_page(name):
    assert read_document(name, pdf("First page.", "", "Third page.")).text.split() == [
        *("First", "page.", "Third", "page.")
    ]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.txt", lambda: b"", "empty"),
        ("a.pdf", lambda: b"", "empty"),
        ("a.md", lambda: b"\xef\xbb\xbf \r\n", "empty"),
        ("a.docx", lambda: b"PK\x03\x04abc", "binary"),
        ("a.txt", lambda: bytes(range(256)), "binary"),
        ("a.txt", lambda: bytes(64), "binary"),
        ("a.txt", lambda: "Café".encode("cp1252"), "UTF-8"),
        ("a.txt", lambda: b"a" * 20_000_001, "20 MB"),
        ("a.txt", lambda: b"a" * 2_000_001, "2,000,000 characters"),
        ("a.pdf", lambda: b"Just text.", "not a PDF"),
        ("a.pdf", lambda: pdf("Some text.")[:200], "damaged"),
        ("a.pdf", lambda: pdf(""), "scanned"),
        ("a.pdf", lambda: pdf("Some text.", password="open"), "encrypted"),
        ("a.pdf", lambda: pdf(*["a"] * 1001), "1,001 pages"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_its_cause(name, make, cause):
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read_document(name, make())


@pytest.mark.parametrize(
    "name", ["notes [v2] #1.md", "Smith, J.txt", "Q&A.md", "退货政策.md", "docs/a.md", "a"]
)
def test_any_file_name_can_be_cited(name):
    label = f"{read_document(name, b'text').name}#3"
    assert citations(f"It is so [{label}].") == (label,)


def test_a_document_replaces_its_namesake_and_there_is_a_limit():
    assert attach([Document("a", "old"), Document("b", "b")], Document("a", "new"))[0].text == "new"
    with pytest.raises(InputError, match="at most 200"):
        attach([Document(str(number), "x") for number in range(200)], Document("more", "x"))
