"""One policy file: its form, and reading it."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import ErrorDetails, PydanticCustomError

import fumehood
from fumehood.toolkit.errors import FumehoodError, did_you_mean
from fumehood.toolkit.grant import Limits


class PolicyError(FumehoodError):
    """The policy or the roots cannot be used as given."""


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


_LIMITS: dict[str, Any] = {
    name: (Annotated[(field.annotation, *field.metadata)], None) for name, field in Limits.model_fields.items()
}
LimitsTable: Any = create_model("LimitsTable", __base__=_Table, **_LIMITS)
"""Any of the limits."""


class SandboxTable(_Table):
    backend: str | None = None
    workers: int | None = Field(default=None, ge=1, le=1000)
    idle_seconds: float | None = Field(default=None, gt=0, le=86_400)
    image: str | None = None
    runtime: str | None = None


_FROM_THE_ROOT = "patterns start at the root. Give the path below it, as in /private/ or **/private/"
_MISTAKES = {
    r"^!?(~/|~\\|[A-Za-z]:[/\\])": _FROM_THE_ROOT,
    r"\\(?![ !#\[\]])": "folders are separated by / on every system. For a literal * or ?, write [*] or [?]",
    r"(^!?|/)\.\.?(/|$)": f"no path has . or .. in it, and {_FROM_THE_ROOT}",
}
"""Patterns that are valid, but would silently protect nothing."""


def _checked_pattern(pattern: str) -> str:
    for mistake, reason in _MISTAKES.items():
        if re.search(mistake, pattern):
            raise PydanticCustomError("pattern", "{fault}", {"fault": f"'{pattern}' cannot work: {reason}"})
    return pattern


Pattern = Annotated[str, AfterValidator(_checked_pattern)]


class FilesTable(_Table):
    deny: list[Pattern] = []
    allow: list[Pattern] | None = None


class ToolTable(FilesTable, LimitsTable):  # type: ignore[misc]
    enabled: bool | None = None
    roots: list[str] | None = None


class ResourcesTable(_Table):
    allow: list[str] | None = None


class AccessRule(_Table):
    """Who may use what over HTTP. In `subjects`, `tools`, `roots` and `prompts`, "*" means all."""

    groups: list[str] = []
    subjects: list[str] = []
    tools: list[str] = []
    roots: list[str] = []
    resources: list[str] = []
    prompts: list[str] = []
    metrics: bool = False


class AuthTable(_Table):
    anonymous: bool = False
    tokens: str | None = None
    issuer: str | None = None
    audience: str | None = None
    jwks_url: str | None = None
    subject_claim: str = "sub"
    groups_claim: str = "groups"
    scopes: list[Annotated[str, Field(pattern=r"^[!#-\[\]-~]+$")]] = []


class AuditTable(_Table):
    file: str | None = None


class HttpTable(_Table):
    hosts: list[str] = []
    origins: list[str] = []
    receive_seconds: float = Field(default=20, gt=0)
    queue: int = Field(default=500, ge=0)
    queue_seconds: float = Field(default=10, gt=0)
    caller_rate: float = Field(default=10, gt=0)
    caller_burst: int = Field(default=100, ge=1)
    caller_requests: int = Field(default=32, ge=1)
    caller_processes: int = Field(default=12, ge=2)


class PolicyFile(_Table):
    version: Literal[1] = 1
    plugins: list[str] = []
    sandbox: SandboxTable | None = None
    limits: LimitsTable | None = None
    roots: dict[str, str] = {}
    files: FilesTable | None = None
    tools: dict[str, ToolTable] = {}
    resources: ResourcesTable | None = None
    access: list[AccessRule] = []
    auth: AuthTable | None = None
    audit: AuditTable | None = None
    http: HttpTable | None = None


def bundled() -> dict[str, Path]:
    folders = (Path(portion, "policies") for portion in fumehood.__path__)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def locate(name: str) -> Path:
    """A bundled name never means a file in the working directory, which may be a stranger's."""
    return bundled().get(name) or Path(os.path.abspath(os.path.expanduser(name)))


def read_policy_file(path: Path) -> dict[str, Any]:
    """The checked settings that the file gives, and no others."""
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        PolicyFile.model_validate(settings)
    except OSError as error:
        names = ", ".join(bundled())
        raise PolicyError(f"Cannot read the policy {path}: {error.strerror}. The bundled ones are {names}.") from None
    except UnicodeDecodeError:
        raise PolicyError(f"{path} is not UTF-8, which TOML requires. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        escape = any(word in str(error) for word in ("\\", "hex", "Escaped"))
        hint = " Write Windows paths in 'single quotes'." if escape else ""
        raise PolicyError(f"{path} is not valid TOML: {error}.{hint}") from None
    except ValidationError as error:
        raise PolicyError("\n".join(f"{path}: {_explain(problem)}" for problem in error.errors())) from None
    return settings | {"tools": _by_tool(settings.get("tools", {}))}


def _by_tool(tables: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """`[tools."a, b"]` holds for both. A later table is laid over an earlier one, as a file is over the default."""
    tools: dict[str, dict[str, Any]] = {}
    for names, table in tables.items():
        for name in map(str.strip, names.split(",")):
            earlier = tools.get(name, {})
            tools[name] = earlier | table | {"deny": earlier.get("deny", []) + table.get("deny", [])}
    return tools


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg']}."
    table: Any = PolicyFile
    if len(problem["loc"]) > 1:
        choices = get_args(PolicyFile.model_fields[str(problem["loc"][0])].annotation)
        table = next(choice for choice in choices if issubclass(choice, _Table))
    hint = did_you_mean(str(problem["loc"][-1]), table.model_fields)
    return f"unknown key {key}.{hint or ' The keys here are ' + ', '.join(table.model_fields) + '.'}"
