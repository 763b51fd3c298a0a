"""Other people's files, against the index that came with them."""

import io
import json
import zipfile

import pytest

from playground.transcripts import LABELS, read_transcripts
from tests.needs import SAMPLES

INDEX = SAMPLES / "transcripts" / "index.json"
ENTRIES = json.loads(INDEX.read_text(encoding="utf-8"))["files"] if INDEX.is_file() else [{"file": "absent"}]


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/chats.json", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "saved",
    [bytes, zipped, lambda data: b"\xef\xbb\xbf\r\n" + data.replace(b"\n", b"\r\n\r\n")],
    ids=["as it is", "zipped", "on Windows"],
)
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_sample_matches_its_index(samples, entry, saved):
    imported = read_transcripts(saved((samples / "transcripts" / entry["file"]).read_bytes()))
    conversation = imported.pick(1).conversation
    assert imported.format == entry["format"]
    assert imported.format in LABELS
    assert imported.total == entry["conversations"]
    assert [message.role for message in conversation] == entry["visible_roles"]
    assert conversation[-1].text.strip()[:40] == entry["last_message_first_40"]
    if name := entry.get("last_message_tool_call"):
        assert [call.name for call in conversation[-1].tool_calls] == [name]
