"""What a package is for, by the table in categories.toml."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

_BREAK = re.compile(r"[-_.:/]")
_ENDINGS = {
    **dict.fromkeys(("-test", "-testing", ".testing"), "testing"),
    **dict.fromkeys(("-maven-plugin", "-gradle-plugin", ".gradle.plugin"), "build"),
}
"""These say more than the family does: `spring-security-test` is for testing."""


def _load() -> dict[tuple[str, str], str]:
    table = tomllib.loads(Path(__file__).with_name("categories.toml").read_text(encoding="utf-8"))
    return {
        (ecosystem, name): category
        for category, row in table.items()
        for ecosystem, names in row.items()
        for name in names.lower().split()
    }


_CATEGORIES = _load()


@lru_cache(maxsize=4096)
def category_of(ecosystem: str, name: str) -> str:
    """The whole name decides, else its longest listed family, else nothing does."""
    name = name[:200].lower()
    for ending, category in _ENDINGS.items():
        if name.endswith(ending):
            return category
    if ecosystem == "golang":
        name = name.removeprefix("github.com/")
    families = [name[: match.start()] + "*" for match in _BREAK.finditer(name)]
    for key in (name, name + "*", *reversed(families)):
        if (ecosystem, key) in _CATEGORIES:
            return _CATEGORIES[ecosystem, key]
    return "other"
