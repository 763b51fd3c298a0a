"""A learner for the tests, who does whatever a test spells out in the files' own actions."""

from playground.engine import Access
from playground.features.lessons.checking import mark
from playground.features.lessons.lesson import load_course
from playground.features.lessons.progress import open_attempt, perform
from playground.features.lessons.vocabulary import Action
from playground.store import Store


class Learner:
    def __init__(self, lesson, workspace=None):
        self.lesson = load_course().find(lesson) if isinstance(lesson, str) else lesson
        self.workspace = workspace or Store.in_memory().workspace()
        self.chat = open_attempt(self.workspace, self.lesson).chat
        self.access = Access()

    def does(self, *actions):
        """A string is a message to send."""
        read = [Action(say=each) if isinstance(each, str) else Action(**each) for each in actions]
        perform(self.lesson, read, self.chat, self.access)
        return self

    def follows(self, steps):
        for step in steps:
            perform(self.lesson, step.show, self.chat, self.access)
        return self

    def reaches(self, number):
        return self.follows(self.lesson.steps[: number - 1])

    @property
    def marks(self):
        return mark(self.lesson, self.chat)

    @property
    def passed(self):
        return len(self.marks.passed)


def setup(**changes):
    return {"setup": changes}
