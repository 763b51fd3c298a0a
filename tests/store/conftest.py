"""Each test that takes `url`, `store` or `workspace` runs on SQLite and on a real PostgreSQL."""

import pytest

from playground.store import Store
from tests.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/data/playground.db"
    return request.getfixturevalue("postgres").new_url()


@pytest.fixture
def connect():
    """Opens a Store. It shares nothing with any other, as if it were in a process of its own."""
    opened = []

    def connect(url, **options):
        opened.append(Store(url, **options))
        return opened[-1]

    yield connect
    for store in opened:
        store.close()


@pytest.fixture
def store(connect, url):
    return connect(url)


@pytest.fixture
def workspace(store):
    return store.workspace()
