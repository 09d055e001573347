"""Read commands out of the files for which a selector or a pattern is not enough."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fumehood.analysis.formats import Node

_SYSTEMS = ("windows", "linux", "osx")
_GIT_LINE = re.compile(r"""\s*(?:\[\s*([\w.-]+)[^\]]*\]\s*)?(?:([\w-]+)\s*=\s*(.*))?""", re.DOTALL)
_TARBALL = re.compile(r'"(?:[^"\n]*/)?node_modules/([^"\n]+)":\s*\{([^{}]*?)"resolved":\s*"(https?://[^"\n]*)"')
_MAVEN_RUNNERS = ("exec-maven-plugin", "maven-antrun-plugin", "gmavenplus-plugin", "groovy-maven-plugin")


class Found(NamedTuple):
    line: int
    command: str
    label: str = ""


def _words(node: Node) -> str:
    """A string, a list of words, or VS Code's `{"value": ...}` in place of either."""
    parts = [node] if node.text or node.fields else node.children
    return " ".join(filter(None, (part.text or part["value"].text for part in parts)))


def commands_of(node: Node) -> Iterator[Found]:
    """A setting gives one command as a string, as words, or as `command` and `args`; or several, by name."""
    label = node.name.removeprefix("@")
    if "command" in node:
        yield Found(node["command"].line, f"{_words(node['command'])} {_words(node['args'])}".strip(), label)
    elif node.text or not node.fields:
        yield Found(node.line, _words(node), label)
    else:
        yield from (Found(child.line, _words(child), child.name) for child in node)


def folder_open_tasks(root: Node) -> Iterator[Found]:
    """VS Code's tasks that start when the folder opens, with what they depend on, for every system."""
    holder = root["tasks"] if "tasks" in root["tasks"] else root  # a workspace file nests them
    tasks = [task for part in (holder, *map(holder.__getitem__, _SYSTEMS)) for task in part["tasks"]]
    named = {task[key].text: task for task in tasks for key in ("taskName", "label") if key in task}
    started = [task for task in tasks if task["runOptions"]["runOn"].text.lower() == "folderopen"]
    seen = set(started)
    for task in started:
        needed = [named.get(name.text) or name for name in task["dependsOn"].scalars()]
        started += [other for other in dict.fromkeys(needed) if other not in seen]
        seen.update(needed)
        yield from _task_commands(task)


def _task_commands(task: Node) -> Iterator[Found]:
    if task.text:  # a task that VS Code finds by itself, such as `npm: build`
        yield Found(task.line, task.text.replace("npm: ", "npm run "))
    elif "script" in task:
        yield Found(task["script"].line, f"{task['type'].text} run {task['script'].text}")
    elif not any(key in task for key in ("command", "dependsOn", *_SYSTEMS)):
        yield Found(task["runOptions"].line or task.line, task["type"].text or "task")
    for system in (task, *map(task.__getitem__, _SYSTEMS)):
        shell = system["options"]["shell"]
        if place := system["command"] or system["args"] or shell:
            parts = (
                shell["executable"],
                shell["args"],
                system["command"] or task["command"],
                system["args"] or task["args"],
            )
            yield Found(place.line, " ".join(filter(None, map(_words, parts))), system.name)


def git_settings(text: str) -> Iterator[Found]:
    """Every setting of a git configuration, labelled `section.name` in lower case."""
    section, number = "", 1
    for line in re.split(r"(?<!\\)\n", text):
        parts = _GIT_LINE.match(line)
        if parts:
            section = (parts[1] or section).partition(".")[0]
            if parts[2]:
                value = re.sub(r'\\\n|(?<!\\)"', "", parts[3]).strip()
                yield Found(number, value, f"{section}.{parts[2]}".lower())
        number += line.count("\n") + 1


def foreign_tarballs(text: str) -> Iterator[Found]:
    """Entries of an npm lock file that download something other than the package that they name."""
    line, counted = 1, 0
    for entry in _TARBALL.finditer(text):
        alias = re.search(r'"name":\s*"([^"]+)"', entry[2]) if '"name"' in entry[2] else None
        if f"/{alias[1] if alias else entry[1]}/" not in entry[3].replace("%2f", "/").replace("%2F", "/"):
            line, counted = line + text.count("\n", counted, entry.start(3)), entry.start(3)
            yield Found(line, entry[3], entry[1])


def maven_commands(root: Node) -> Iterator[Found]:
    for plugin in root.walk():
        if plugin.name == "plugin" and (name := plugin["artifactId"]).text in _MAVEN_RUNNERS:
            settings = [node for each in plugin.walk() if each.name == "configuration" for node in each.walk()]
            words = [
                node.text or node["@executable"].text or node["@value"].text or node["@line"].text for node in settings
            ]
            yield Found(name.line, " ".join(filter(None, words)) or name.text, name.text)


def mcp_servers(root: Node) -> Iterator[Found]:
    for key in ("mcpServers", "mcp_servers", "servers", "mcp", "context_servers"):
        for server in root[key]:
            if "command" in server:
                yield from commands_of(server)


def idea_tasks(root: Node) -> Iterator[Found]:
    """JetBrains' start-up tasks, by the names of their run configurations, and its file watchers."""
    for node in root.walk():
        if "StartupSharedConfiguration" in (name := node["@name"].text) or "StartupLocalConfiguration" in name:
            yield from (Found(task.line, task["@name"].text) for task in node.walk() if task.name == "configuration")
        elif node.name == "TaskOptions":
            options = {option["@name"].text: option["@value"].text for option in node}
            yield Found(node.line, f"{options.get('program', '')} {options.get('arguments', '')}".strip())
