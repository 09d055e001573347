"""The graph from hooks to everything that they reach. Each step is visited once, however many hooks lead to it."""

import time
from collections import defaultdict

from fumehood.analysis.trust.follow import Follower, Step
from fumehood.analysis.trust.hooks import Hook
from fumehood.analysis.trust.signs import Hit, signs_in_command
from fumehood.analysis.trust.survey import Survey, is_history
from fumehood.toolkit import Project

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
        self._toward = {True: self._routes(("reached", "automatic")), False: self._routes(("reached",))}

    def route_to(self, step: Step) -> list[Step]:
        """From the hook that is to blame."""
        route = [step]
        while route[-1] in self._came_from:
            route.append(self._came_from[route[-1]])
        return route[::-1]

    def danger_from(self, hook: Hook) -> tuple[list[Step], Hit] | None:
        """The shortest route to something that makes this hook a danger."""
        toward = self._toward[hook.automatic]
        route = [Step.of(hook)]
        if hook.is_setting or route[0] not in toward:
            return None
        while following := toward[route[-1]]:
            route.append(following)
        return route, next(hit for hit in self.hits[route[-1]] if is_danger(hit, hook))

    def _routes(self, dangers: tuple[str, ...]) -> dict[Step, Step | None]:
        pending = [step for step, hits in self.hits.items() if any(hit.danger in dangers for hit in hits)]
        toward: dict[Step, Step | None] = dict.fromkeys(pending)
        for step in pending:
            for caller in self._callers[step]:
                if caller not in toward:
                    toward[caller] = step
                    pending.append(caller)
        return toward


def _hits_at(step: Step, project: Project, found: Survey) -> list[Hit]:
    if step.command is not None:
        return list(signs_in_command(step.command, step.line))
    if is_history(step.path) and step.path in project:
        project.skip(step.path, IN_GIT)
        found.note_unread(step.path, IN_GIT)
    return found.hits.get(step.path, [])
