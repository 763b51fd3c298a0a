"""Makes a Run's remaining trials on a few threads, which no click, page switch or refresh can stop."""

import threading
from collections import deque
from contextlib import suppress
from dataclasses import replace

from playground.core.errors import InputError, StoreError
from playground.core.job import Job
from playground.core.model import Model
from playground.engine import Access
from playground.features.experiments.experiment import Trial
from playground.features.experiments.run import Result, Run
from playground.features.experiments.sending import send_trial
from playground.features.experiments.trial import access_for
from playground.store import Workspace

CONCURRENCY = 4
MAX_CONCURRENCY = 16
_FAILURES_IN_A_ROW = 5
_WOULD_RECUR = ("key", "model", "quota", "rate", "network")
"""Faults that the next call would meet too. A 429 has been tried again, with waits, before it gets here."""


class ExperimentJob(Job):
    """Its `error` says why it halted with trials left."""

    BUSY = "An experiment is still running. Wait for it, or stop it."

    def __init__(self, run: Run, access: Access, concurrency: int) -> None:
        super().__init__(run.lane)
        self.run = run
        self._access = access
        self._threads = concurrency if access.live else 1
        self._queue = deque(run.remaining())
        self._failures = 0
        self._lock = threading.Lock()
        self.total = len(run.trials())
        self.finished = self.total - len(self._queue)

    def prepare(self) -> None:
        self.run.prepare()

    def work(self) -> None:
        def take_trials() -> None:
            with self.noting_failure():
                while self._step():
                    pass

        threads = [threading.Thread(target=take_trials, daemon=True) for _ in range(self._threads)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if self.cancel.is_set() and self.finished < self.total:
            self.error = self.error or "It was stopped."
        with suppress(StoreError):
            self.run.save_heading(replace(self.run.heading, halted=self.error))

    def _step(self) -> bool:
        """Makes one trial. False once this thread has retired."""
        with self._lock:
            if self.error or self.cancel.is_set() or not self._queue:
                return self._retire()
            trial, alone = self._queue.popleft(), self._threads == 1
        result = send_trial(self.run, trial, self._access, self.cancel)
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
            self.error = self.error or result.error
            return
        self.run.save(trial, result)
        self.finished += 1
        self._failures = self._failures + 1 if result.error and result.fault != "overflow" else 0
        if result.fault in _WOULD_RECUR:
            self.error = self.error or result.error
        elif self._failures >= _FAILURES_IN_A_ROW and self._queue:
            self.error = self.error or f"{self._failures} trials in a row failed. {result.error}"

    def _retire(self) -> bool:
        self._threads -= 1
        return False


def start(run: Run, access: Access, concurrency: int = CONCURRENCY) -> ExperimentJob:
    """Starts a new run, or carries on with an old one. If it raises, nothing was sent."""
    run.check()
    if access.live != run.heading.live:
        began = "a real model" if run.heading.live else "the mock"
        raise InputError(f"This run began on {began}, and the two cannot be mixed. Switch to {began} first.")
    for name in run.experiment.models if access.live else ():
        own, model = access_for(run.experiment, name, access), Model.parse(name)
        if not own.borrows(model):  # Asking for a lent key would use up one of the visitor's requests.
            own.endpoint(own.target(model, run.workspace.settings()))
    return ExperimentJob(run, access, max(1, min(concurrency, MAX_CONCURRENCY))).start()


def running(workspace: Workspace) -> ExperimentJob | None:
    return ExperimentJob.running(workspace.id)
