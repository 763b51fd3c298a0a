"""A real model on loopback, and a proxy that keeps the exact bytes sent to it."""

import os
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from playground.local.process import stop_all
from tests.loopback import free_port, recording_server
from tests.needs import ROOT, require

CACHE = Path(os.environ.get("PLAYGROUND_TEST_CACHE") or ROOT / ".cache") / "model-server"
MODEL_NAME = "smol"
MODEL_WINDOW = 2048
NOT_PREPARED = "the local model is not prepared: run scripts/model-server --prepare"


def recording_proxy(base_url):
    """A recording server that passes each request on, and streams the reply back."""

    def relay(handler, received):
        upstream = HTTPConnection(urlsplit(base_url).netloc, timeout=300)
        try:
            upstream.request(received.method, received.path, received.body, dict(received.headers))
            with upstream.getresponse() as response:
                handler.send_response(response.status)
                handler.send_header("Content-Type", response.getheader("Content-Type", ""))
                handler.end_headers()
                while chunk := response.read1():
                    handler.wfile.write(chunk)
        finally:
            upstream.close()

    return recording_server(relay)


@pytest.fixture(scope="session")
def model_folder():
    """Holds SmolLM2's config.json, tokenizer.json, tokenizer_config.json and model.gguf."""
    folder = CACHE / "SmolLM2-360M-Instruct"
    require((folder / "model.gguf").is_file(), NOT_PREPARED)
    return folder


@pytest.fixture(scope="session")
def model_server(model_folder, tmp_path_factory):
    """The base URL, ending in /v1, of llama.cpp serving MODEL_NAME."""
    port = free_port()
    log = tmp_path_factory.mktemp("model-server") / "log"
    # One thread: on a busy machine several mostly wait for each other.
    command = [sys.executable, ROOT / "scripts/serve-model.py", "--port", str(port), "--threads", "1"]
    env = os.environ | {"PLAYGROUND_MODELS": str(CACHE), "PYTHONPATH": str(ROOT)}
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output, env=env) as server:
        try:
            deadline = time.monotonic() + 120
            while not _is_healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"llama-server did not start:\n{log.read_text(errors='replace')[-2000:]}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.fixture
def small_model(model_folder, monkeypatch):
    """Lets the app find the built-in models, and ends their processes afterwards."""
    require((CACHE / "SmolLM2-360M/model.gguf").is_file(), NOT_PREPARED)
    monkeypatch.setenv("PLAYGROUND_MODELS", str(CACHE))
    monkeypatch.setenv("PLAYGROUND_MODEL_THREADS", "1")
    yield
    stop_all()


def _is_healthy(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, verify=False).is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="session")
def _model_proxy(model_server):
    with recording_proxy(model_server) as proxy:
        yield proxy


@pytest.fixture
def model_proxy(_model_proxy):
    """A Recorder in front of the model, with one address for the session and no requests yet."""
    _model_proxy.requests.clear()
    return _model_proxy
