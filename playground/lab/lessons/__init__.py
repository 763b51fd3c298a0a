"""Lessons: data files that are played on the real engine, and checked against the Calls really made."""

from playground.lab.lessons.checking import Marks, mark
from playground.lab.lessons.lesson import Lesson, LessonStep
from playground.lab.lessons.loading import FOLDER_VARIABLE, Course, load_course, read_lesson
from playground.lab.lessons.progress import Attempt, Progress, open_attempt, progress_of, reset
from playground.lab.lessons.showing import perform, show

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
