"""The graph from hooks to everything that they reach. Each step is visited once, however many hooks lead to it."""

import time
from collections import defaultdict

from fumehood.analysis.trust.follow import Follower, Step
from fumehood.analysis.trust.hooks import Hook
from fumehood.analysis.trust.signs import Hit, signs_in_command
from fumehood.analysis.trust.survey import Survey, is_history
from fumehood.toolkit import Project

ROUTE_SHOWN = 6
IN_GIT = "inside .git, where only settings and hooks are read"


def is_danger(hit: Hit, hook: Hook) -> bool:
    return hit.danger == "reached" or (hit.danger == "automatic" and hook.automatic)


class Reach:
    def __init__(self, project: Project, found: Survey, hooks: list[Hook]) -> None:
        """`hooks` has those first that should take the blame."""
        self.origin: dict[Step, Hook] = {}
        self.hits: dict[Step, list[Hit]] = {}
        self._came_from: dict[Step, Step] = {}
        self._callers: defaultdict[Step, list[Step]] = defaultdict(list)
        follower = Follower(project, found.links, hooks)
        for hook in hooks:
            pending = [] if hook.is_setting or Step.of(hook) in self.origin else [Step.of(hook)]
            self.origin.update(dict.fromkeys(pending, hook))
            for step in pending:
                if time.monotonic() > project.deadline:
                    project.partial = True
                    break
                self.hits[step] = _hits_at(step, project, found)
                for other in follower.next_steps(step):
                    self._callers[other].append(step)
                    if other not in self.origin:
                        self.origin[other], self._came_from[other] = hook, step
                        pending.append(other)
        self._routes = {True: self._trace_back(("reached", "automatic")), False: self._trace_back(("reached",))}

    def route_to(self, step: Step) -> list[Step]:
        """From the hook that is to blame. The middle of a long route is left out."""
        return _walk(step, self._came_from, Step.of(self.origin[step]))[::-1]

    def danger_from(self, hook: Hook) -> tuple[list[Step], Hit] | None:
        """The shortest route to something that makes this hook a danger."""
        toward, causes = self._routes[hook.automatic]
        cause = None if hook.is_setting else causes.get(Step.of(hook))
        if cause is None:
            return None
        return _walk(Step.of(hook), toward, cause), next(hit for hit in self.hits[cause] if is_danger(hit, hook))

    def _trace_back(self, dangers: tuple[str, ...]) -> tuple[dict[Step, Step], dict[Step, Step]]:
        """For each step that leads to such a danger: the next step on the way, and the last."""
        pending = [step for step, hits in self.hits.items() if any(hit.danger in dangers for hit in hits)]
        toward: dict[Step, Step] = {}
        causes = {step: step for step in pending}
        for step in pending:
            for caller in self._callers[step]:
                if caller not in causes:
                    toward[caller], causes[caller] = step, causes[step]
                    pending.append(caller)
        return toward, causes


def _walk(start: Step, onward: dict[Step, Step], end: Step) -> list[Step]:
    route = [start]
    while route[-1] != end:
        route.append(onward[route[-1]] if len(route) < ROUTE_SHOWN - 1 else end)
    return route


def _hits_at(step: Step, project: Project, found: Survey) -> list[Hit]:
    if step.command is not None:
        return list(signs_in_command(step.command, step.line))
    if is_history(step.path) and step.path in project:
        project.skip(step.path, IN_GIT)
        found.note_unread(step.path, IN_GIT)
    return found.hits.get(step.path, [])
