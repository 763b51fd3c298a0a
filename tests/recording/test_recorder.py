"""No call that was answered is lost, and nothing that a file already held."""

import json
import resource
import time
from contextlib import closing

from playground.recording.recorder import Body, Capture, Recorder
from playground.transcripts import read_files


def call(text):
    request = Body()
    request.add(json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": text}]}).encode())
    return Capture("openai-chat", "/v1/chat/completions", "", False, "", request)


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def held(path):
    found = read_files([path])
    return [each.request.messages[0].text for each in found.calls], found.skipped


def test_two_recorders_at_once_share_the_saved_file(tmp_path):
    saved = tmp_path / "keep.jsonl"
    with closing(Recorder(print, saved)) as first:
        first.add(call("One"))
        wait_for(lambda: saved.stat().st_size)
        with closing(Recorder(print, saved)) as second:
            second.add(call("Two"))
        first.add(call("Three"))
    assert held(saved) == (["One", "Two", "Three"], ())


def test_calls_that_met_a_full_disk_are_written_once_there_is_room(tmp_path):
    problems, usual = [], resource.getrlimit(resource.RLIMIT_FSIZE)
    with closing(Recorder(problems.append, saved := tmp_path / "keep.jsonl")) as recorder:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
        try:
            recorder.add(call("One"))
            wait_for(lambda: len(problems) == 2)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        recorder.add(call("Two"))
    assert held(saved) == held(recorder.own) == (["One", "Two"], ())


def test_a_call_is_not_joined_to_half_a_line_that_another_left(tmp_path):
    with closing(Recorder(print, saved := tmp_path / "keep.jsonl")) as recorder:
        recorder.add(call("One"))
        wait_for(lambda: saved.stat().st_size)
        with saved.open("a") as file:
            file.write('{"timestamp": 17')
        recorder.add(call("Two"))
    assert held(saved)[0] == ["One", "Two"]


def test_a_closed_terminal_does_not_stop_the_recording(tmp_path):
    def report(problem):
        raise OSError("Input/output error")

    with closing(Recorder(report, tmp_path / "missing" / "keep.jsonl")) as recorder:
        recorder.add(call("One"))
    assert held(recorder.own)[0] == ["One"]
