"""One trial: a variant has its own conversation, through the engine, and each reply is checked."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.engine import Access, finish_turn, preview, warm
from playground.features.experiments.expectations import RUBRIC
from playground.features.experiments.experiment import Experiment, Trial
from playground.features.experiments.judging import judge_messages, judge_setup, judged
from playground.features.experiments.result import Branch, Result, measured, summed
from playground.features.experiments.run import Run
from playground.features.experiments.trial import Question, access_for
from playground.mock import MockState
from playground.store import Scratch
from playground.tools import unanswered


def send_trial(run: Run, trial: Trial, given: Access, cancel: threading.Event) -> Result | None:
    """Carries on after the turns that it has finished. None if it was cancelled before it ended."""
    branch, script = run.branch(trial), run.script(trial)
    chat = run.opening(trial, branch)
    start, known = len(chat.conversation), len(chat.turns) - len(branch.turns)
    if branch.results:
        chat.conversation = Conversation([*chat.conversation, *branch.messages])
        chat.notes, chat.fingerprint = branch.notes, branch.fingerprint
    # Each trial has a mock's cache of its own, so its cost does not depend on which others were made before.
    access = replace(access_for(run.experiment, chat.setup.model, given), mock_state=MockState())
    results = list(branch.results)
    for question in script[len(results) :]:
        if len(results) == len(branch.results):
            warm(access, run.workspace, chat.calls, run.asked_at(question, chat))
        result = _send(run, chat, question, access, cancel)
        if result and not result.error:
            result = _checked(run.experiment, chat, script, results, result, given, cancel)
        if result is None:
            return None
        results.append(result)
        if result.error:
            break
        # A transcript that the mock stored goes with its cache.
        left = (
            chat.fingerprint
            if access.live
            else chat.fingerprint and replace(chat.fingerprint, response_id="")
        )
        messages = tuple(chat.conversation[start:])
        run.save_branch(trial, Branch(tuple(results), messages, chat.notes, chat.turns[known:], left))
    return summed(results) if len(script) > 1 else results[0]


def _send(
    run: Run, chat: Scratch, question: Question, access: Access, cancel: threading.Event
) -> Result | None:
    chat.configure(question.setup or chat.setup)
    for message in question.messages:
        chat.append(message)
    turn = finish_turn(chat, None, access, cancel)
    for _ in range(chat.setup.tools.max_rounds):
        answers = [run.recorded_result(call) for call in unanswered(chat.conversation)]
        if turn.outcome != "waiting" or not all(answers):
            break
        for answer in filter(None, answers):
            chat.append(answer)
        turn = finish_turn(chat, None, access, cancel)
    if turn.outcome == "stopped":
        return None
    calls = [call for call in chat.calls if call.turn_id == turn.id]
    result = measured(turn, calls)
    if turn.outcome in ("complete", "blocked"):
        return result
    if turn.outcome == "waiting":
        return replace(result, error="The model called a tool that has no result. Give the tool a fixed one.")
    fault = calls[-1].fault if calls else None
    if not calls and turn.foreseen and preview(chat, access).context.overflow:
        fault = "overflow"
    error = turn.error or "It was interrupted."
    return replace(result, error=error, fault=fault, refused=not (calls or fault))


def _checked(
    experiment: Experiment,
    chat: Scratch,
    script: Sequence[Question],
    earlier: Sequence[Result],
    result: Result,
    given: Access,
    cancel: threading.Event,
) -> Result | None:
    expected = script[len(earlier)].expect
    try:
        misses = tuple(filter(None, (each.miss(result.reply) for each in expected)))
    except InputError as error:
        return replace(result, error=f"The reply could not be checked. {error}")
    rubrics = [each.value for each in expected if each.kind == RUBRIC]
    result = replace(result, passed=not misses if len(expected) > len(rubrics) else None, misses=misses)
    if not rubrics:
        return result
    replies = [each.reply for each in (*earlier, result)]
    asked = [each.messages[0] for each in script[: len(replies)]]
    questions = {rubric: judge_messages(rubric, asked, replies) for rubric in rubrics}
    judge = Scratch(chat.workspace, chat.id, Conversation(), judge_setup(experiment))
    access = replace(access_for(experiment, experiment.judge_model, given), mock_state=MockState())
    return judged(result, questions, judge, chat.turns[-1].id, access, cancel)
