"""A room as it goes on. Each view redraws itself on a timer, and nothing here reruns anyone's page."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st
from markupsafe import Markup

from playground.core.billing import dollars
from playground.features.lessons.lesson import Course, Lesson
from playground.features.lessons.progress import Attempt
from playground.features.lessons.rooms import Member, Repair, Seat, repair_of
from playground.memory import parse_policy
from playground.text.tables import table_html
from playground.text.wording import counted
from playground.ui.lessons.joining import current_seat, show_invitation
from playground.ui.lessons.place import LessonPosition, go_to
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal

PRESENTER_SECONDS, LEARNER_SECONDS = 2, 5


def _live(seat: Seat, key: str, draw: Callable[[Seat], object]) -> None:
    first = [seat]

    @st.fragment(run_every=LEARNER_SECONDS if seat.member else PRESENTER_SECONDS)
    def view() -> None:
        with notices.shown_here():
            if now := first.pop() if first else current_seat():
                draw(now)
            else:
                notices.later("The room has been closed. Your own work is kept.")
                st.rerun()

    with st.container(key=key, gap="xsmall"):
        view()


def show_room(seat: Seat, course: Course) -> None:
    """Above the list of lessons."""
    if seat.member:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(f"You are in a room, as {seat.member.name}."), width="content")
            st.button("Leave the room", size="small", on_click=notices.show_errors(seat.leave))
        _live(seat, "room-offer", partial(_offer_lesson, course, None))
    else:
        with st.container(border=True):
            _show_overview(seat, course, "room-people")


def _show_overview(seat: Seat, course: Course, key: str) -> None:
    left, right = st.columns(2)
    with left:
        show_invitation(seat)
        with st.popover("Close the room", key=f"close-{key}"):
            st.caption("This deletes its names, predictions and repairs. Everyone keeps their own work.")
            if st.button("Close it", key=f"close-it-{key}", type="primary"):
                seat.leave()
                dialogs.close()
    with right:
        _live(seat, key, lambda now: st.html(_people_html(now.members(), course)))


def _people_html(members: list[Member], course: Course) -> str:
    def place(member: Member) -> tuple[str, str]:
        if not (lesson := course.find(member.lesson)):
            return "–", "–"
        left = len(lesson.steps) - member.steps_passed
        step = f"{member.steps_passed + 1} of {len(lesson.steps)}" if left > 0 else "✓ finished"
        return f"{course.number(lesson)}. {lesson.title}", step

    if not members:
        return '<div class="cp-quiet">Nobody has joined yet.</div>'
    rows = ((each.name, *place(each)) for each in members)
    return f'<div class="cp-room">{table_html((f"{len(members)} joined", "Lesson", "Step"), rows)}</div>'


def show_beside_lesson(seat: Seat, course: Course, attempt: Attempt, slide: int | None) -> None:
    lesson = attempt.lesson
    if seat.member is None:
        _live(seat, "room-strip", partial(_lead, course, lesson, slide in (None, 1)))
        return
    seat.report(lesson.id, len(attempt.marks.passed), attempt.prediction)
    if lesson.board and attempt.marks.passed:
        st.button(
            "Hand in again" if lesson.id in seat.member.repairs else "Hand in our repair",
            type="primary" if attempt.marks.finished else "secondary",
            on_click=notices.show_errors(lambda: seat.hand_in(lesson.id, repair_of(attempt))),
        )
    _live(seat, "room-strip", partial(_follow, course, attempt))


def _lead(course: Course, lesson: Lesson, is_predicting: bool, seat: Seat) -> None:
    members = seat.members()
    steps = Counter(each.steps_passed for each in members if each.lesson == lesson.id)
    where = (f"{steps[at]} on step {at + 1}" for at in range(len(lesson.steps)) if steps[at])
    done = [f"{steps[len(lesson.steps)]} finished"] if steps[len(lesson.steps)] else []
    predicted = sum(lesson.id in each.predictions for each in members)
    said = (
        f"<b>{steps.total()} of {len(members)} here</b>, {predicted} predicted. {', '.join((*where, *done))}"
    )
    is_revealed = lesson.id in seat.room.revealed
    st.html(f"<div>{said}</div>{_tally_html(seat, lesson) if is_revealed and is_predicting else ''}")
    with st.container(horizontal=True, gap="xsmall"):
        command = partial(st.button, size="small")
        if seat.room.lesson != lesson.id:
            bring = notices.show_errors(seat.bring_everyone_to)
            command("Bring everyone here", on_click=bring, args=(lesson.id,))
        if predicted and not is_revealed:
            command("Reveal predictions", on_click=notices.show_errors(seat.reveal), args=(lesson.id,))
        if command("Who is here"):
            dialogs.open_dialog("The room", partial(_show_overview, seat, course, "room-dialog"), "large")
            st.rerun()


def _follow(course: Course, attempt: Attempt, seat: Seat) -> None:
    lesson = attempt.lesson
    _offer_lesson(course, lesson, seat)
    if lesson.id in seat.room.revealed and not attempt.marks.passed:
        st.html(_tally_html(seat, lesson))


def _offer_lesson(course: Course, current: Lesson | None, seat: Seat) -> None:
    """It is only an offer, so nobody loses their place."""
    wanted = course.find(seat.room.lesson)
    if wanted and wanted.id != (current and current.id):
        label = literal(f"The presenter called you to lesson {course.number(wanted)}. Go there")
        if st.button(label, type="primary", icon=":material/groups:", wrap=True):
            go_to(LessonPosition(wanted))
            st.rerun()


def _tally_html(seat: Seat, lesson: Lesson) -> str:
    votes = Counter(seat.tally(lesson.id))
    rows = (
        f'<div style="--cp-share:{votes[number] / max(1, votes.total()):.0%}">'
        f"<b>{votes[number]}</b> {escape(option)}</div>"
        for number, option in enumerate(lesson.predict.options, 1)
    )
    return f'<div class="cp-tally"><span class="cp-quiet">The room predicted</span>{"".join(rows)}</div>'


def show_board(seat: Seat, lesson: Lesson) -> None:
    _live(seat, "room-board", partial(_draw_board, lesson))


def _draw_board(lesson: Lesson, seat: Seat) -> None:
    handed = [(each, each.repairs[lesson.id]) for each in seat.members() if lesson.id in each.repairs]
    shown = next((pair for pair in handed if pair[0].id == seat.room.shown_repair), None)
    if seat.member and not (shown or lesson.id in seat.member.repairs):
        return
    handed.sort(key=lambda pair: (-len(pair[1].kept), pair[1].month is None, pair[1].month or 0))

    def name(member: Member) -> str:
        if seat.member:
            return member.name
        return Markup('<button class="cp-link" data-action="{}">{}</button>').format(member.id, member.name)

    rows = (
        (
            name(member),
            _policy(repair),
            dollars(repair.month),
            _facts(repair, lesson),
            "✓" if repair.passed else "",
        )
        for member, repair in handed
    )
    table = table_html(("Who", "Policy", "A month", "Facts kept", "Passed"), rows)
    about = "A month is 1,000 turns a day like the last one."
    if not seat.member:
        about += (
            " Press a name to show its settings to everyone." if handed else " Nobody has handed one in yet."
        )
    clickable(
        f'<div class="cp-heading">The repairs</div>{_settings_html(*shown) if shown else ""}'
        f'<div class="cp-room">{table}</div><div class="cp-quiet">{about}</div>',
        "board",
        lambda id: seat.show_repair("" if id == seat.room.shown_repair else id),
    )


def _policy(repair: Repair) -> str:
    return Markup("{}<br><code>{}</code>").format(parse_policy(repair.policy).preset.label, repair.policy)


def _facts(repair: Repair, lesson: Lesson) -> str:
    lost = [name for name in lesson.board if name not in repair.kept]
    return f"{len(repair.kept)} of {len(lesson.board)}" + (f", not {', '.join(lost)}" if lost else "")


def _settings_html(member: Member, repair: Repair) -> str:
    settings = {
        "Memory": repair.policy,
        "Pinned messages": ", ".join(map(str, repair.pinned[:30])),
        "Messages switched off": ", ".join(map(str, repair.switched_off[:30])),
        "Roles left out": ", ".join(repair.roles_off),
        "Last request": counted(repair.input_tokens, "token"),
    }
    rows = "".join(f"<dt>{name}</dt><dd>{escape(value or 'none')}</dd>" for name, value in settings.items())
    title = f"<b>The settings of {escape(member.name)}</b>"
    return f'<div class="cp-hint">{title}<dl class="cp-facts">{rows}</dl></div>'
