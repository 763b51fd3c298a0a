"""The probes that the user has written or uploaded, and edits not yet applied. Both are stored."""

from collections.abc import Mapping

from playground.features.compare.probes import Probe, SavedProbes
from playground.text.wording import counted
from playground.transcripts import Transcript
from playground.ui.compare.question import OPEN, CompareChoices
from playground.ui.widgets import notices

Rows = list[dict[str, str]]

_APPLIED, _DRAFT = "probes", "probes-draft"


def own_probes(question: CompareChoices) -> list[tuple[Probe, ...] | None]:
    """Those of each transcript, or None where it has only its first ones."""
    workspace, lost = question.chat.workspace, 0
    stored = set(workspace.keys(_APPLIED))
    found: list[tuple[Probe, ...] | None] = []
    for transcript in question.transcripts:
        name = question.name_of(transcript) if stored else ""
        saved = workspace.get(_APPLIED, name, SavedProbes) if name in stored else None
        if saved and question.source == OPEN:
            found.append(following := saved.moved_to(transcript.conversation))
            lost += len(saved.probes) - len(following)
        else:
            found.append(saved.probes if saved else None)
    if lost:
        notices.show(
            f"Left out: {counted(lost, 'probe')} whose evidence has been deleted in Chat.", "warning"
        )
    return found


def keep_probes(question: CompareChoices, probes: Mapping[int, tuple[Probe, ...]]) -> None:
    """`probes` are by the number of their conversation. The others' are left as they are."""
    for transcript in question.transcripts:
        if transcript.number in probes:
            _put(
                question,
                _APPLIED,
                transcript,
                SavedProbes.of(probes[transcript.number], transcript.conversation),
            )
            drop_draft(question, transcript)


def has_own_probes(question: CompareChoices, transcript: Transcript) -> bool:
    return question.name_of(transcript) in question.chat.workspace.keys(_APPLIED)


def forget_probes(question: CompareChoices, transcript: Transcript) -> None:
    question.chat.workspace.drop(_APPLIED, question.name_of(transcript))
    drop_draft(question, transcript)


def draft_of(question: CompareChoices, transcript: Transcript) -> Rows | None:
    return question.chat.workspace.get(_DRAFT, question.name_of(transcript), Rows)


def keep_draft(question: CompareChoices, transcript: Transcript, rows: Rows) -> None:
    _put(question, _DRAFT, transcript, rows)


def drop_draft(question: CompareChoices, transcript: Transcript) -> None:
    question.chat.workspace.drop(_DRAFT, question.name_of(transcript))


def _put(question: CompareChoices, kind: str, transcript: Transcript, value: object) -> None:
    of = [question.chat.id] if question.source == OPEN else []
    question.chat.workspace.put(kind, question.name_of(transcript), value, of=of)
