"""Makes a Run's remaining trials on a few threads, which no click, page switch or refresh can stop."""

import logging
import threading
from collections import deque
from contextlib import suppress
from dataclasses import replace

from playground.core.errors import InputError, PlaygroundError, StoreError
from playground.core.model import Model
from playground.engine import Access
from playground.features.experiments.checking import check
from playground.features.experiments.experiment import Trial
from playground.features.experiments.result import Result
from playground.features.experiments.run import Run
from playground.features.experiments.trial import access_for, send_trial
from playground.mock import MockState
from playground.store import Workspace

CONCURRENCY = 4
MAX_CONCURRENCY = 16
_FAILURES_IN_A_ROW = 5
_WOULD_RECUR = ("key", "model", "quota", "rate", "network")
"""Faults that the next call would meet too. A 429 has been tried again, with waits, before it gets here."""

_log = logging.getLogger(__name__)
_running: dict[str, "Runner"] = {}


class Runner:
    def __init__(self, run: Run, access: Access, concurrency: int) -> None:
        self.run = run
        self.cancel = threading.Event()
        self.done = threading.Event()
        # A mock's prompt cache starts empty and is filled in one order, so that its costs repeat.
        self._access = replace(access, mock_state=MockState())
        self._threads = concurrency if access.live else 1
        self._queue = deque(run.remaining())
        self._halted = ""
        self._failures = 0
        self._lock = threading.Lock()
        self.total = len(run.experiment.trials())
        self.finished = self.total - len(self._queue)

    def _work(self) -> None:
        try:
            while self._step():
                pass
        except Exception as error:
            if not isinstance(error, PlaygroundError):
                _log.exception("A trial failed unexpectedly")
                error = PlaygroundError("A trial failed unexpectedly. The server's log has the details.")
            with self._lock:
                self._halted = self._halted or str(error)
                self._retire()

    def _step(self) -> bool:
        """Makes one trial. False once this thread has retired."""
        with self._lock:
            if self._halted or self.cancel.is_set() or not self._queue:
                return self._retire()
            trial, alone = self._queue.popleft(), self._threads == 1
        run = self.run
        result = send_trial(run.experiment, trial, run.chat_for(trial), self._access, self.cancel)
        with self._lock:
            if result and result.refused and not alone:
                # A cap also counts what other threads' calls could cost. With fewer at once, it may fit.
                self._queue.appendleft(trial)
                return self._threads == 1 or self._retire()
            if result:
                self._take(trial, result)
        return True

    def _take(self, trial: Trial, result: Result) -> None:
        if result.refused:
            self._halted = self._halted or result.error
            return
        self.run.save(trial, result)
        self.finished += 1
        self._failures = self._failures + 1 if result.error and result.fault != "overflow" else 0
        if result.fault in _WOULD_RECUR:
            self._halted = self._halted or result.error
        elif self._failures >= _FAILURES_IN_A_ROW and self._queue:
            self._halted = self._halted or f"{self._failures} trials in a row failed. {result.error}"

    def _retire(self) -> bool:
        self._threads -= 1
        if not self._threads:
            cancelled = self.cancel.is_set() and self.finished < self.total
            halted = self._halted or "It was cancelled." * cancelled
            with suppress(StoreError):
                self.run.save_heading(replace(self.run.heading, halted=halted))
            self._release()
        return False

    def _release(self) -> None:
        del _running[self.run.lane]
        self.done.set()


def start(run: Run, access: Access, concurrency: int = CONCURRENCY) -> Runner:
    """Starts a new run, or carries on with an old one. If it raises, nothing was sent."""
    experiment = check(run.experiment)
    if access.live != run.heading.live:
        began = "a real model" if run.heading.live else "the mock"
        raise InputError(f"This run began on {began}, and the two cannot be mixed. Switch to {began} first.")
    names = [experiment.value("model", each) for each in experiment.variants]
    for name in (*names, *[experiment.judge_model] * experiment.has_rubrics) if access.live else ():
        own, model = access_for(experiment, name, access), Model.parse(name)
        if not own.borrows(model):  # Asking for a lent key would use up one of the visitor's requests.
            own.endpoint(own.target(model, run.workspace.settings()))
    runner = Runner(run, access, max(1, min(concurrency, MAX_CONCURRENCY)))
    if _running.setdefault(run.lane, runner) is not runner:
        raise InputError("An experiment is still running. Wait for it, or cancel it.")
    try:
        run.prepare()
    except BaseException:
        runner._release()
        raise
    for _ in range(runner._threads):
        threading.Thread(target=runner._work, daemon=True).start()
    return runner


def running(workspace: Workspace) -> Runner | None:
    return _running.get(workspace.id)
