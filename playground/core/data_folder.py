"""Where the database and a downloaded price list are kept."""

import os
from pathlib import Path


def data_folder() -> Path:
    """PLAYGROUND_HOME, or else the system's usual place for a user's data."""
    if home := os.environ.get("PLAYGROUND_HOME", "").strip():
        return Path(home).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("context-playground", appauthor=False)
