"""Examine one file: the work that is spread over processors."""

from collections.abc import Iterator
from typing import NamedTuple

from fumehood.analysis.formats import Malformed
from fumehood.analysis.source.languages import identify
from fumehood.analysis.source.origin import origin_of
from fumehood.analysis.trust.binaries import is_disguised_script, is_plainly_binary, judge_binary
from fumehood.analysis.trust.hidden import find_hidden
from fumehood.analysis.trust.hooks import Hook, find_hooks, kind_of
from fumehood.analysis.trust.signs import HAS_INVISIBLE, Hit, clues_in, signs_in_file
from fumehood.toolkit import Reader, Unreadable
from fumehood.toolkit.masking import credential_spans, secret_spans

_PROGRAM_LANGUAGES = frozenset(
    {"JavaScript", "TypeScript", "JSX", "TSX", "Vue", "Svelte", "Python", "Go", "Rust", "Java", "Kotlin", "C#", "C"}
)
"""In which a shell command is only a string, unless the file also starts programs."""
_EXAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist")
_CREDENTIAL_FILES = (".npmrc", ".pypirc", ".git-credentials", ".netrc")


class Seen(NamedTuple):
    hits: list[Hit]
    hooks: list[Hook]
    is_code: bool = False
    is_binary: bool = False


def examine(reader: Reader, path: str) -> Seen | None:
    """None for a text file with nothing to tell, which most are."""
    data = reader.read_bytes(path)
    if not data.isascii() or data.find(0) >= 0:
        try:
            if is_plainly_binary(path, data):
                raise Unreadable(path, "binary")
            data = reader.read_source(path)
        except Unreadable:
            return Seen([judge_binary(path, data)], hooks_of(path, None, reader)[0], is_binary=True)
    hooks, hits = hooks_of(path, data, reader)
    hits += _secrets(path, data)
    if is_disguised_script(path, data):
        hits.append(Hit("disguised-script", 1, danger="reached"))
    is_code = False
    if clues := clues_in(data):
        language = identify(path.rpartition("/")[2], data)
        is_code = language is not None and language.kind == "code"
        is_program = language is not None and language.name in _PROGRAM_LANGUAGES
        minified = is_program and origin_of(path.rpartition("/")[2], data, data.count(b"\n") + 1) == "minified"
        hits += signs_in_file(data, path, clues, is_program=is_program, minified=minified)
        if HAS_INVISIBLE in clues and not data.isascii():
            hits += find_hidden(data, is_code)
    if hits and _holds_secrets(path):  # any value there may be one, whatever its name
        hits = [hit._replace(excerpt="") for hit in hits]
    return Seen(hits, hooks, is_code) if hits or hooks else None


def hooks_of(path: str, data: bytes | None, reader: Reader) -> tuple[list[Hook], list[Hit]]:
    """Where a trigger's file cannot be read or parsed, the whole of it is taken for what runs."""
    kind = kind_of(path, reader)
    if kind is None:
        return [], []
    if data is None:
        return [kind.whole(path)], []
    try:
        return list(find_hooks(kind, path, data.decode().replace("\r\n", "\n"))), []
    except Malformed as error:
        return [kind.whole(path)], [Hit("malformed", error.line, error.problem, alone="")]


def _holds_secrets(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name.startswith((".env.", ".env-", ".env_")) or name.endswith(".env") or name in _CREDENTIAL_FILES


def _secrets(path: str, data: bytes) -> Iterator[Hit]:
    name = path.rpartition("/")[2].lower()
    holds_settings = name == ".envrc" or _holds_secrets(path)
    is_example = name.endswith(_EXAMPLE_ENDINGS) or name.startswith(("example.", "sample."))
    rule, spans = "secret", credential_spans(data, path)
    if not spans and holds_settings and not is_example:
        rule, spans = "secret-setting", secret_spans(data, path)
    for start, end in spans:
        value = data[start:end]
        is_placeholder = rule == "secret" and (b"EXAMPLE" in value.upper() or len(set(value[-16:])) < 5)
        if not is_placeholder:
            yield Hit(rule, data.count(b"\n", 0, start) + 1)
            return
