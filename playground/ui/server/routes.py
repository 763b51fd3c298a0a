"""What a request is for and who sent it: Streamlit's routes, and a random cookie kept only as a hash."""

import hashlib
import re
import secrets

import streamlit as st
from starlette.types import Scope


def route(scope: Scope) -> str:
    """The path without the prefix that the app is served under, such as `_stcore/health`."""
    path: str = scope["path"].removeprefix(scope.get("root_path", "")).lstrip("/")
    return path.removeprefix(st.get_option("server.baseUrlPath").strip("/")).strip("/")


NAME = "playground_visitor"
_WELL_FORMED = re.compile(r"[0-9a-f]{64}")
_LIFETIME_SECONDS = 400 * 86_400
"""The longest that browsers allow. Each page load starts it again."""


def accepted(value: object) -> str:
    """The value if it could be one of ours, else the empty string."""
    return value if isinstance(value, str) and _WELL_FORMED.fullmatch(value) else ""


def header(value: object, secure: bool) -> str:
    """A Set-Cookie header that renews `value`, or replaces one that is missing or malformed."""
    value = accepted(value) or secrets.token_hex(32)
    cookie = f"{NAME}={value}; Path=/; Max-Age={_LIFETIME_SECONDS}; HttpOnly; SameSite=Lax"
    return f"{cookie}; Secure" if secure else cookie


def workspace_id(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()
