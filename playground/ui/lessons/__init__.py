"""The Lessons page: the list of lessons, and one lesson beside the Chat page's own components."""

from playground.ui.lessons.bench import show_bench
from playground.ui.lessons.guide import show_guide
from playground.ui.lessons.header import keep_on_the_mock, show_header
from playground.ui.lessons.listing import show_listing
from playground.ui.lessons.place import LessonPosition, current_place
from playground.ui.lessons.presenter import show_slide

__all__ = [
    "LessonPosition",
    "current_place",
    "keep_on_the_mock",
    "show_bench",
    "show_guide",
    "show_header",
    "show_listing",
    "show_slide",
]
