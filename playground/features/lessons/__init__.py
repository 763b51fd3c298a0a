"""Lessons: data files that are played on the real engine, and checked against the Calls really made."""

from playground.features.lessons.checking import Marks, mark
from playground.features.lessons.lesson import Lesson, LessonStep
from playground.features.lessons.loading import FOLDER_VARIABLE, Course, load_course, read_lesson
from playground.features.lessons.progress import Attempt, Progress, open_attempt, progress_of, reset
from playground.features.lessons.showing import perform, show

__all__ = [
    "FOLDER_VARIABLE",
    "Attempt",
    "Course",
    "Lesson",
    "LessonStep",
    "Marks",
    "Progress",
    "load_course",
    "mark",
    "open_attempt",
    "perform",
    "progress_of",
    "read_lesson",
    "reset",
    "show",
]
