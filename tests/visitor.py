"""A browser tab without the browser: it speaks Streamlit's websocket protocol to a running App.

Like the real front end it keeps a cookie, caches large messages, and reruns fragments on their timers.
"""

import hashlib
import html
import json
import re
import time
from contextlib import ExitStack, suppress

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from playground.store import Store
from playground.ui.shell import REDRAW_EVERY

COOKIE = "playground_visitor"


def workspace_of(app, cookie):
    """What a shared App holds for the browser with this cookie."""
    return Store(f"sqlite:///{app.home}/playground.db").workspace(hashlib.sha256(cookie.encode()).hexdigest())


def on_disk(app):
    """Every byte of the App's data folder, the database's own log included."""
    return b"".join(file.read_bytes() for file in app.home.rglob("*") if file.is_file())


class Visitor:
    def __init__(self, app, cookie=None, lock_timeout=60, record=True):
        """With `cookie=None` it takes the one that the server sets; with "" it sends none."""
        self.app, self.lock_timeout = app, lock_timeout
        if cookie is None:
            cookie = httpx.get(app.url, trust_env=False, verify=False, timeout=lock_timeout).cookies.get(
                COOKIE
            )
        self.cookie = cookie or ""
        self.received = bytearray() if record else None
        """Every byte that the server has sent."""
        self.query = self._page_hash = self._tabs = ""
        self._elements, self._cached, self._timers = {}, {}, {}
        self._open, self._waits_for_timers = ExitStack(), True
        self._socket = self._open.enter_context(
            connect(
                f"ws://127.0.0.1:{app.port}/_stcore/stream",
                subprotocols=["streamlit"],
                additional_headers={"Cookie": f"{COOKIE}={cookie}"} if cookie else {},
                proxy=None,
                max_size=None,
                open_timeout=lock_timeout,
                ping_interval=None,
            )
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open.close()

    def open(self, page="", query=""):
        self._page_hash, self.query = "", query
        # Traces watches for recordings on a timer that never ends.
        self._waits_for_timers = page != "traces"
        return self._run(page=page)

    def say(self, text):
        """Returns once the page has been drawn whole with no reply being written."""
        (box,) = self.all("chat_input")
        return self._run(WidgetState(id=box.id, chat_input_value={"data": text}))

    def fill(self, label, text, then_press=None):
        states = [WidgetState(id=self._labelled("text_input", label).id, string_value=text)]
        if then_press:
            states.append(WidgetState(id=self._labelled("button", then_press).id, trigger_value=True))
        return self._run(*states)

    def press(self, label):
        return self._run(WidgetState(id=self._labelled("button", label).id, trigger_value=True))

    def choose(self, option):
        """Picks from whichever segmented control offers `option`."""
        group = next(
            one for one in self.all("button_group") if option in [each.content for each in one.options]
        )
        return self._run(WidgetState(id=group.id, string_array_value={"data": [option]}))

    def tab(self, label):
        """Opens one of the tabs that were drawn last."""
        return self._run(WidgetState(id=self._tabs, string_value=label))

    def idle(self, seconds):
        """Leaves the tab open with its timers running. Returns how often the whole page was run again."""
        deadline, reruns = time.monotonic() + seconds, 0
        with suppress(TimeoutError):
            while True:
                message = self._receive(deadline)
                reruns += message.HasField("new_session") and not message.metadata.run.fragment_ids
                if message.delta.HasField("new_element"):
                    self._elements[tuple(message.metadata.delta_path)] = message.delta.new_element
        return reruns

    def all(self, kind):
        return [getattr(one, kind) for one in self._elements.values() if one.WhichOneof("type") == kind]

    @property
    def html(self):
        lists = [json.loads(one.json).get("html", "") for one in self.all("bidi_component") if one.json]
        return "\n".join([*(one.body for one in self.all("html") if "<style>" not in one.body), *lists])

    @property
    def messages(self):
        """The role and text of each message in Chat's list."""
        rows = re.findall(r'cp-message cp-row cp-(\w+).*?"cp-body">(.*?)</div>', self.html, re.DOTALL)
        return [(role, _text(body)) for role, body in rows]

    @property
    def errors(self):
        shown = re.findall(r'cp-notice cp-error".*?<span>(.*?)</span>', self.html, re.DOTALL)
        return [*map(_text, shown), *(f"Exception: {one.message}" for one in self.all("exception"))]

    def _labelled(self, kind, label):
        return next(one for one in self.all(kind) if one.label.startswith(label))

    def _run(self, *widgets, page=""):
        self._send(widget_states={"widgets": widgets}, page_name=page)
        deadline, has_begun = time.monotonic() + self.lock_timeout, False
        while True:
            message = self._receive(deadline)
            kind = message.WhichOneof("type")
            if kind == "new_session" and not message.metadata.run.fragment_ids:
                has_begun, self._page_hash = True, message.new_session.page_script_hash
                self.session = message.new_session.initialize.session_id
                self._elements, self._timers = {}, {}
            elif kind == "navigation":
                self._page_hash = message.navigation.page_script_hash
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "auto_rerun" and message.auto_rerun.interval < REDRAW_EVERY.total_seconds():
                every = message.auto_rerun.interval
                self._timers.setdefault(message.auto_rerun.fragment_id, (time.monotonic() + every, every))
            elif kind == "delta" and message.delta.HasField("new_element"):
                self._elements[tuple(message.metadata.delta_path)] = message.delta.new_element
            elif kind == "delta":
                self._tabs = message.delta.add_block.tab_container.id or self._tabs
            is_whole = (
                kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            )
            # Only a reply that is being written has so quick a timer. A room's never ends.
            is_writing = self._waits_for_timers and any(every < 1 for _, every in self._timers.values())
            if is_whole and has_begun and not is_writing:
                return self

    def _receive(self, deadline):
        while (now := time.monotonic()) < deadline:
            for fragment, (due, every) in self._timers.items():
                if due <= now:
                    self._send(fragment_id=fragment, is_auto_rerun=True, widget_states={})
                    self._timers[fragment] = (now + every, every)
            try:
                data = self._socket.recv(min([deadline, *(due for due, _ in self._timers.values())]) - now)
            except TimeoutError:
                continue
            if self.received is not None:
                self.received += data
            message = ForwardMsg.FromString(data)
            if message.ref_hash:
                return ForwardMsg(delta=self._cached[message.ref_hash].delta, metadata=message.metadata)
            if message.metadata.cacheable:
                self._cached[message.hash] = message
            return message
        raise TimeoutError(f"The page was not drawn within {self.lock_timeout} seconds")

    def _send(self, **state):
        where = {"query_string": self.query, "page_script_hash": self._page_hash}
        rerun = {**where, **state, "cached_message_hashes": list(self._cached)[-20:]}
        self._socket.send(BackMsg(rerun_script=rerun).SerializeToString())


def _text(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup)).strip()
