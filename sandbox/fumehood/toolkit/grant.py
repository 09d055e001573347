"""What one call may do. It is all that a worker learns of the policy."""

from pydantic import BaseModel, ConfigDict, Field

MEGABYTE = 1 << 20


class Limits(BaseModel):
    """Ceilings for one call. Their values come from the policy."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seconds: float = Field(gt=0, le=86_400)
    memory_mb: int = Field(ge=16, le=1 << 20)
    reply_bytes: int = Field(ge=1000)
    file_mb: float = Field(gt=0, le=1 << 20)
    max_files: int = Field(gt=0)
    max_pages: int = Field(gt=0)
    helpers: int = Field(default=1, ge=1, le=8)

    def out_of_memory(self, name: str) -> str:
        return f"{name} needed more than its {self.memory_mb} MB of memory. {_advice('memory_mb')}"

    def out_of_time(self, name: str) -> str:
        return f"{name} was stopped at its time limit of {self.seconds:g} s. {_advice('seconds')}"


def _advice(limit: str) -> str:
    return f"Try a smaller path, or raise {limit} under [limits] in the policy."


class Grant(BaseModel):
    model_config = ConfigDict(frozen=True)

    limits: Limits
    root: str = ""
    """An absolute path without links. Empty for a call that may read no user file."""
    target: str = ""
    """What the call is about: a POSIX path below the root, empty for the root itself."""
    prefix: str = ""
    """What stands before a root-relative path in results: `NAME:` where there are several roots."""
    deny: tuple[str, ...] = ()
    allow: tuple[tuple[str, ...], ...] = ()
    """A file must match every one of these lists."""

    @property
    def shown(self) -> str:
        """The target, as results name it."""
        return self.prefix + (self.target or ".")
