"""Each folder in cases/ is a small project with a known trap. The file beside it says what must be found."""

import json
import re
from pathlib import Path

import pytest

from fumehood.toolkit.decoding import decode

CASES = sorted(Path(__file__).with_name("cases").glob("*.json"))
FIELDS = ("ecosystem", "name", "version", "scope")


def files_of(case):
    folder = case.with_suffix("")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def found(result, fields=FIELDS):
    return {tuple(row[field] for field in fields) for row in result["dependencies"]}


@pytest.mark.parametrize("transitive", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_exactly_the_expected_rows(analyse, case, transitive):
    expected = json.loads(case.read_bytes())
    result = analyse(files_of(case), includeTransitive=transitive)
    assert found(result) == {tuple(row[field] for field in FIELDS) for row in expected["dependencies"]}
    assert not result["problems"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_every_cited_line_names_its_package(analyse, case):
    files = files_of(case)
    for row in analyse(files)["dependencies"]:
        line = decode(files[row["path"].partition("/")[2]]).split("\n")[row["line"] - 1]
        assert "libs." in line or row["name"].rpartition(":")[2] in re.sub("_", "-", line.lower()), row


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_file_saved_on_windows_reads_like_its_twin(analyse, case, encoding):
    files = files_of(case)
    saved = {path: re.sub("\r?\n", "\r\n", decode(data)).encode(encoding) for path, data in files.items()}
    assert found(analyse(saved), (*FIELDS, "line")) == found(analyse(files), (*FIELDS, "line"))
