import errno
import hashlib
import shutil
from dataclasses import replace

import pytest

from playground.local import files
from playground.local.files import Download
from tests.loopback import recording_server

CONTENT = bytes(range(256)) * 2000


@pytest.fixture
def hub(monkeypatch):
    """Serves CONTENT as the weights. Each of its `faults` spoils one answer."""
    faults = []

    def answer(handler, received):
        fault = faults.pop(0) if faults else None
        start = int(handler.headers.get("Range", "bytes=0-")[6:-1])
        rest = CONTENT[start:]
        handler.send_response(503 if fault == "down" else 206 if start else 200)
        handler.send_header("Content-Length", str(len(rest)))
        handler.end_headers()
        handler.wfile.write({"cut": rest[: len(rest) // 2], "corrupt": rest[::-1]}.get(fault, rest))

    model = replace(files.BUILT_IN["smol"], files={files.WEIGHTS: hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.setitem(files.BUILT_IN, "smol", model)
    monkeypatch.setattr(
        "playground.local.convert.convert", lambda source, target, _: shutil.copy(source, target)
    )
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    with recording_server(answer) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server, faults


def fetched():
    job = Download("smol").start().wait()
    return job.error, job.model.path.read_bytes() if job.model.path.exists() else None


def test_a_cut_connection_is_taken_up_where_it_broke(hub):
    server, faults = hub
    faults += ["cut", "cut"]
    assert fetched() == ("", CONTENT)
    assert [each.headers["range"] for each in server.requests] == [None, "bytes=256000-", "bytes=384000-"]


def test_what_had_arrived_outlasts_a_failed_try(hub):
    server, faults = hub
    faults += ["cut", "down", "down", "down"]
    error, kept = fetched()
    assert ("answered 503" in error, kept) == (True, None)
    assert fetched() == ("", CONTENT)
    assert server.requests[-1].headers["range"] == "bytes=256000-"


def test_a_corrupt_download_is_named_and_never_used(hub):
    hub[1].append("corrupt")
    error, kept = fetched()
    assert ("corrupt" in error, kept) == (True, None)
    assert fetched() == ("", CONTENT)


def test_a_cancelled_download_is_no_error(hub):
    job = Download("smol")
    job.cancel.set()
    assert (job.start().wait().error, job.model.path.exists()) == ("", False)


def test_a_disk_that_is_too_full_is_named_before_anything_is_fetched(hub, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert ("The disk is too full" in fetched()[0], hub[0].requests) == (True, [])


def test_a_disk_that_fills_on_the_way_keeps_the_download(hub, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("playground.local.convert.convert", fill)
    assert "The disk is too full" in fetched()[0]
    assert files.BUILT_IN["smol"].path.with_name(files.WEIGHTS).read_bytes() == CONTENT
