"""A tool with a follow-up, each of whose steps tells which of the test's own files it can open."""

import os

from fumehood.toolkit import Project, Result, tool


class Sight(Result):
    asked: list[str]
    opened: list[list[str]]


def _opened(paths):
    return [os.path.basename(path) for path in paths if _can_open(path)]


def _can_open(path):
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


@tool(name="look", target="file")
def look(project: Project, asked: list[str], second: str | None = None) -> Sight:
    project.skip("first", "a reason")
    return Sight(asked=asked, opened=[_opened(asked)])


@look.follow_up(path="second", policy_of="readFile")
def look_again(project: Project, sight: Sight) -> Sight:
    project.skip("second", "a reason")
    return Sight(asked=sight.asked, opened=[*sight.opened, _opened(sight.asked)])
