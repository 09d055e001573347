import sys
from typing import Annotated

from pydantic import Field

from fumehood.results.files import FileList
from fumehood.toolkit import Page, Project, Walk, tool


@tool(
    name="listFiles",
    title="List files",
    # One level further than is shown, to see which of the deepest folders are projects.
    walk=lambda arguments: Walk(depth=(arguments["depth"] or sys.maxsize) + 1, contents=False),
    preload=["fumehood.analysis.browse.entries"],
)
def list_files(
    project: Project,
    page: Page,
    glob: Annotated[
        str | None, Field(max_length=1000), "Only paths that match, such as *.pdf or src/**/*.{ts,tsx}."
    ] = None,
    depth: Annotated[int | None, Field(ge=1), "How many levels down; 1 is the folder's own entries."] = None,
) -> FileList:
    """List files and folders, shallowest first, marking projects, archives and PDFs."""
    from fumehood.analysis.browse.entries import list_entries

    return list_entries(project, page, glob, depth)
