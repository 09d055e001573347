from typing import Annotated

from pydantic import Field

from fumehood.results.complexity import ComplexityReport, Scope
from fumehood.toolkit import Page, Project, Walk, tool


@tool(
    name="complexityReport",
    title="Measure complexity",
    walk=lambda _: Walk(gitignore=True, parallel=True),
    preload=["fumehood.analysis.complexity.report"],
)
def complexity_report(
    project: Project,
    page: Page,
    top: Annotated[int, Field(ge=1), "How many of the worst functions to list."] = 20,
    scope: Annotated[
        Scope, "written adds tests and examples to the product; all adds generated and vendored code."
    ] = "written",
) -> ComplexityReport:
    """Rank functions by cyclomatic and cognitive complexity, with class and method counts and the largest files.

    Reads Java, Kotlin, Python, JavaScript, TypeScript, Go, Rust, C, C++, C#, PHP and Ruby.
    """
    from fumehood.analysis.complexity.report import report

    whole = report(project, top, scope)
    return page.of(whole.functions, lambda rows: whole.model_copy(update={"functions": rows}))
