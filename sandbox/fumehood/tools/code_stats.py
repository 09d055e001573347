from typing import Annotated

from pydantic import Field

from fumehood.results.code_stats import CodeStats
from fumehood.toolkit import Page, Project, Walk, tool


@tool(
    name="codeStats",
    title="Count code",
    walk=lambda arguments: Walk(gitignore=not arguments["include_ignored"], parallel=True),
    preload=["fumehood.analysis.source.stats"],
)
def code_stats(
    project: Project,
    page: Page,
    include_ignored: Annotated[bool, Field(alias="includeIgnored"), "Also count what .gitignore names."] = False,
) -> CodeStats:
    """Count files and lines of code, comments and blanks by language.

    Generated, vendored and minified files are reported apart from written code.
    """
    from fumehood.analysis.source.stats import measure

    stats = measure(project)
    return page.of(stats.languages, lambda rows: stats.model_copy(update={"languages": rows}))
