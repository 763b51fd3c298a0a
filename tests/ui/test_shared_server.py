"""The real server: its cookie, whom it answers, its access code, its start, and a failing database."""

import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from importlib.util import find_spec

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.store import Store
from tests.chromium import App
from tests.loopback import free_port
from tests.needs import ROOT
from tests.visitor import COOKIE, Visitor, on_disk, workspace_of

CODE = "open sesame"


def get(app, path="/", method="GET", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.request(method, app.url + path, headers=named, trust_env=False, verify=False)


def enter(app, cookie, code):
    headers = {"Cookie": f"{COOKIE}={cookie}"}
    return httpx.post(f"{app.url}/costs?c=1", data={"code": code}, headers=headers, trust_env=False)


def upload(app, session, cookie, name, size=10):
    """As the page's own upload box does it."""
    token = get(app, "/_stcore/health").cookies["_streamlit_xsrf"]
    return httpx.put(
        f"{app.url}/_stcore/upload_file/{session}/{name}",
        files={"file": (name, b"x" * size)},
        headers={"Cookie": f"{COOKIE}={cookie}; _streamlit_xsrf={token}", "X-Xsrftoken": token},
        trust_env=False,
        timeout=60,
    )


def cookie_set(response):
    return next((one for one in response.headers.get_list("set-cookie") if one.startswith(COOKIE)), "")


def said(chat_messages):
    return [text for role, text in chat_messages if role == "user"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    home = tmp_path_factory.mktemp("shared") / "app"
    Store(f"sqlite:///{home}/playground.db").workspace().create(Conversation([Message.of("user", "Owner's")]))
    with App(home, command=[sys.executable, "-m", "playground", "--shared"]) as app:
        yield app
    assert "Traceback" not in app.log.read_text()


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    with App(
        tmp_path_factory.mktemp("private") / "app", {"STREAMLIT_SERVER_ALLOWED_HOSTS": "mine.test 127.0.0.1"}
    ) as app:
        yield app
    assert "Traceback" not in app.log.read_text()


def test_each_page_load_gets_a_private_random_cookie(shared):
    first, second = get(shared), get(shared, "/costs", x_forwarded_proto="https")
    assert {"HttpOnly", "SameSite=Lax"} <= set(cookie_set(first).split("; "))
    assert ("Secure" in cookie_set(first), "Secure" in cookie_set(second)) == (False, True)
    assert cookie_set(first).split(";")[0] != cookie_set(second).split(";")[0]
    assert first.headers["cache-control"] == "private, no-store"
    assert not cookie_set(get(shared, "/_stcore/health"))
    assert not cookie_set(get(shared, method="POST", accept="text/html"))


def test_a_good_cookie_is_kept_and_a_malformed_one_replaced(shared):
    good = get(shared).cookies[COOKIE]
    assert get(shared, cookie=f"{COOKIE}={good}").cookies[COOKIE] == good
    assert len(get(shared, cookie=f"{COOKIE}=local").cookies[COOKIE]) == len(good) == 64


def test_data_follows_the_cookie_whose_value_is_never_stored(shared):
    with Visitor(shared) as first:
        assert first.open().messages == []
        first.say("Mine")
    with Visitor(shared, first.cookie) as again, Visitor(shared) as other:
        assert said(again.open().messages) == ["Mine"]
        assert other.open(query=first.query).messages == []
    assert workspace_of(shared, first.cookie).listing("Mine")
    assert first.cookie.encode() not in on_disk(shared)


@pytest.mark.parametrize("cookie", ["", "local"])
def test_without_a_cookie_data_lasts_for_the_visit_and_every_page_says_so(shared, cookie):
    with Visitor(shared, cookie) as visitor:
        assert said(visitor.open().say("Passing through").messages) == ["Passing through"]
        for page in ("costs", "settings", ""):
            assert "lasts only until you refresh" in visitor.open(page).html
        assert said(visitor.messages) == ["Passing through"]
    with Visitor(shared, cookie) as later:
        assert later.open().messages == []
    assert b"Passing through" not in on_disk(shared)


def test_a_shared_server_takes_smaller_uploads(shared, private):
    for app, megabytes in ((shared, 20), (private, 1000)):
        with Visitor(app) as visitor:
            (box,) = visitor.open().press("Conversations").tab("Import").all("file_uploader")
            assert box.max_upload_size_mb == megabytes


def test_a_visitors_uploads_are_bounded_across_tabs_until_a_refresh(shared):
    def send(tab, name):
        return upload(shared, tab.session, tab.cookie, name, 19_000_000)

    with Visitor(shared) as first, Visitor(shared, first.cookie) as second, Visitor(shared) as other:
        for tab in (first, second, other):
            tab.open()
        assert [send(first, name).status_code for name in "abc"] == [204] * 3
        assert "at most 60 MB" in send(second, "d").text
        assert send(other, "e").status_code == 204
    with Visitor(shared, first.cookie) as refreshed:
        assert send(refreshed.open(), "f").status_code == 204


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost:1", "[::1]:1", "127.0.0.1", "mine.test:1")),
        *((host, 403) for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test:1", "[")),
    ],
)
def test_a_private_server_answers_only_to_its_own_names(private, host, status):
    response = get(private, host=host)
    assert (response.status_code, cookie_set(response)) == (status, "")


def test_a_private_server_refuses_a_proxy_or_another_site_and_a_shared_one_does_not(private, shared):
    proxied = {"x_forwarded_for": "192.0.2.7"}
    assert "PLAYGROUND_SHARED=1" in get(private, **proxied).text
    assert get(private, origin="http://localhost:1").status_code == 403
    assert get(private, origin=private.url).status_code == 200
    assert get(shared, host="team.test", **proxied).status_code == 200
    address = f"ws://127.0.0.1:{private.port}/_stcore/stream"
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(address, proxy=None, additional_headers={"X-Real-IP": "::1"}),
    ):
        pass


def test_under_another_asgi_server_the_address_is_unknown_so_it_is_shared(tmp_path):
    serve = (
        "import sys, uvicorn; uvicorn.run('app:app', host='127.0.0.1', port=int(sys.argv[1].split('=')[1]))"
    )
    with App(tmp_path / "app", command=[sys.executable, "-c", serve]) as app:
        assert cookie_set(get(app))


def test_the_code_guards_every_route_until_it_changes_and_old_data_expires(tmp_path):
    app = App(tmp_path / "app", {"PLAYGROUND_SHARED": "1", "PLAYGROUND_ACCESS_CODE": CODE})
    with app:
        known, guesser = (get(app).cookies[COOKIE] for _ in range(2))
        for path in ("/", "/costs", "/_stcore/metrics", "/_stcore/host-config", "/media/a", "/favicon.png"):
            assert "Access code" in get(app, path, cookie=f"{COOKIE}={known}").text
        assert get(app, "/_stcore/health").text == "ok"
        with pytest.raises(InvalidStatus, match="403"):
            Visitor(app, known)
        assert "No cookie" in enter(app, "", CODE).text
        assert enter(app, known, f" {CODE} ").headers["location"] == "?c=1"
        with Visitor(app, known) as admitted:
            assert admitted.open().all("chat_input")
            assert upload(app, admitted.session, known, "a").status_code == 204
            assert upload(app, admitted.session, guesser, "b").status_code == 403
        answers = [enter(app, guesser, code).status_code for code in [*(f"é{n}" for n in range(21)), CODE]]
        assert answers == [403] * 20 + [429] * 2
        assert enter(app, known, CODE).status_code == 303
    with app, Visitor(app, known) as after_a_restart:
        assert after_a_restart.open().all("chat_input")

    url = f"sqlite:///{app.home}/playground.db"
    for days in (8, 6):
        Store(url, clock=lambda days=days: time.time() - days * 86_400).workspace("w").create(
            title=f"{days} days"
        )
    app.env |= {"PLAYGROUND_ACCESS_CODE": "another code", "PLAYGROUND_RETENTION_DAYS": "7"}
    with app:
        assert get(app, cookie=f"{COOKIE}={known}").status_code == 403
        workspace, deadline = Store(url).workspace("w"), time.monotonic() + 30
        while len(workspace.listing()) > 1 and time.monotonic() < deadline:
            time.sleep(0.1)
        assert [listed.title for listed in workspace.listing()] == ["6 days"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"RETENTION_DAYS": "soon"}, "PLAYGROUND_RETENTION_DAYS must be a whole number"),
        ({"DATABASE_URL": "nonsense"}, "The database address cannot be read"),
        ({"LENT_MODELS": "ollama:mine", "LENT_TOTAL_CAP": "1"}, "No price is known for ollama:mine"),
    ],
)
def test_bad_configuration_stops_the_server_with_one_line(given, message):
    environment = os.environ | {f"PLAYGROUND_{name}": value for name, value in given.items()}
    command = [
        sys.executable,
        "-m",
        "playground",
        "--shared",
        "--server.headless=true",
        f"--server.port={free_port()}",
    ]
    ended = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=90)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)
    assert ended.stderr.startswith(f"Error: {message}")


def test_settings_may_come_as_streamlit_secrets(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text('PLAYGROUND_SHARED = "1"')
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    with App(tmp_path / "app", command=command, cwd=tmp_path) as app:
        assert cookie_set(get(app))


def test_a_private_server_listens_before_anything_heavy_is_imported():
    code = "import sys, app; print({'sqlalchemy', 'pandas', 'httpx', 'playground.engine'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_the_first_page_waits_for_neither_the_mocks_rules_nor_the_checks():
    code = "import sys, playground.ui.shell; exec(sys.argv[1]); print(*sys.modules)"
    imports = "\n".join(re.findall("(?m)^from playground.*", (ROOT / "pages/chat.py").read_text()))
    loaded = subprocess.check_output([sys.executable, "-c", code, imports], cwd=ROOT, text=True).split()
    assert "playground.engine" in loaded
    later = ["playground.mock.server", "playground.analysis.checks", "playground.transcripts"]
    assert not [
        name for name in (*later, "altair", "tiktoken", "mcp") if name in loaded or not find_spec(name)
    ]


def test_a_locked_database_says_so_and_loses_neither_a_turn_nor_the_draft(shared):
    with Visitor(shared) as visitor:
        before = visitor.open().say("First").messages
        with closing(sqlite3.connect(shared.home / "playground.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            (error,) = visitor.say("Second").errors
        assert "locked by another program" in error
        assert (visitor.messages, visitor.all("chat_input")[0].value) == (before, "Second")
        assert said(visitor.say("Second").messages) == ["First", "Second"]
        assert not visitor.errors


@pytest.mark.skipif(sys.platform != "linux", reason="sets a limit on another process")
def test_a_full_disk_says_so_and_loses_no_finished_turn(tmp_path):
    """To SQLite, a limit on the size of files is a disk with no more room."""
    import resource

    with App(tmp_path / "app") as app, Visitor(app) as visitor:
        finished = visitor.open().say("Turn 0").messages
        room = (app.home / "playground.db-wal").stat().st_size + 400_000
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (room, room))
        for turn in range(1, 14):
            if visitor.say(f"Turn {turn}").errors:
                break
            finished = visitor.messages
        assert any("Free some space" in error for error in visitor.errors)
        assert visitor.messages[: len(finished)] == finished
    with app, Visitor(app) as visitor:
        assert visitor.open().messages[: len(finished)] == finished
        assert len(finished) > 2
        assert not visitor.say("There is room again").errors
    assert "Traceback" not in app.log.read_text()
