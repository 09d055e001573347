import os
import time
from typing import Literal

from fumehood.toolkit import Project, prompt, tool


def process_id(reader, path):
    time.sleep(0.1)
    return os.getpid()


@tool()
def count_helpers(project: Project) -> int:
    """How many processes a risky job is spread over."""
    return len({pid for _, pid in project.map(process_id, list(project.files()), risky=True)})


@prompt()
def paint(colour: Literal["green", "grey", "red"]) -> str:
    return f"Paint it {colour}."
