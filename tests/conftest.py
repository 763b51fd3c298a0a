"""What every test shares: a private data folder, no keys, seeded properties, and outside samples."""

import os
from datetime import date
from pathlib import Path

import pytest
from hypothesis import settings

from playground.core.model import PROVIDERS
from playground.families import table
from playground.ui.server import uploads
from tests.needs import SAMPLES

pytest_plugins = ["tests.chromium", "tests.local_model"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_environment(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PLAYGROUND_") and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    for provider in PROVIDERS.values():
        monkeypatch.delenv(provider.key_variable, raising=False)
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PLAYGROUND_MODELS", str(tmp_path / "models"))
    uploads.kept.clear()
    # So that no test begins to fail on the day that a model retires.
    monkeypatch.setattr(table, "today", lambda: date(2026, 12, 1))


@pytest.fixture(scope="session")
def samples() -> Path:
    """Recordings and transcripts that belong to others, and so live outside the project."""
    if not SAMPLES.is_dir():
        pytest.skip(f"outside samples are not at {SAMPLES}")
    return SAMPLES


def pytest_make_parametrize_id(val, argname):
    """Zipped bytes hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) and (b"\0" in val or len(val) > 200) else None
