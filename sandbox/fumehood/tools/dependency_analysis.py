from typing import Annotated

from pydantic import Field

from fumehood.results.dependencies import DependencyReport
from fumehood.toolkit import Page, Project, tool


@tool(name="dependencyAnalysis", title="Analyse dependencies", preload=["fumehood.analysis.manifests.report"])
def dependency_analysis(
    project: Project,
    page: Page,
    include_transitive: Annotated[
        bool, Field(alias="includeTransitive"), "Also list the indirect packages that lock files record."
    ] = False,
) -> DependencyReport:
    """List third-party dependencies with version, scope, category, file and line, and show version conflicts.

    Reads Maven, Gradle, npm, yarn, pnpm, bun, Python, Go, Cargo, NuGet, Bundler and Composer files, offline
    and without running them. It does not look for vulnerabilities.
    """
    from fumehood.analysis.manifests.report import report

    return report(project, page, transitive=include_transitive)
