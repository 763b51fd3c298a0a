"""Things that some tests need and that a fresh machine may lack."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"


def require(present, reason):
    """Skips for a missing program or model. CI installs them all, so there it fails instead."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
