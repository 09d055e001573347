"""The patterns of vocabulary.toml, compiled."""

import re
import tomllib
from pathlib import Path
from typing import Any

HAN = "\u3400-\u9fff"
IS_HAN = re.compile(f"[{HAN}]")


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def either(patterns: list[str]) -> str:
    """One pattern, in which a word also ends where Chinese text begins."""
    return f"(?:{'|'.join(patterns)})".replace(r"\b", r"(?a:\b)")


TABLE = read_table("vocabulary.toml")
WORDS = {name: re.compile(either(patterns), re.IGNORECASE) for name, patterns in TABLE["words"].items()}
