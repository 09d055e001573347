"""Tell the product from its tests, examples and documentation, by path alone."""

import re
from functools import lru_cache
from typing import Final, Literal

Role = Literal["product", "test", "example", "docs"]
"""`example` also covers fixtures: what tests read, rather than what they run."""

_FOLDER_NAMES: Final[dict[Role, str]] = {
    "test": "test tests __tests__ __mocks__ spec e2e cypress unittest unittests benches benchmark benchmarks jmh",
    "example": "example examples _examples sample samples demo demos playground playgrounds"
    " fixture fixtures __fixtures__ __snapshots__ testdata test-data test_data test-fixtures",
    "docs": "doc docs documentation",
}
_FOLDERS: Final = {name: role for role, names in _FOLDER_NAMES.items() for name in names.split()}
# Inside a source folder these are ordinary words: `src/docs` is a feature, and `src/demo` an Android flavour.
_ORDINARY_WORDS: Final = frozenset(
    {"doc", "docs", "documentation", "demo", "sample", "playground", "spec", "benchmark"}
)
_SOURCE_FOLDERS: Final = frozenset({"src", "lib", "app", "internal", "pkg", "crates"})
# Gradle's source sets (androidTest, testFixtures, testDemo), .NET's projects (Shop.UnitTests), `e2e-tests`.
_TEST_FOLDER: Final = re.compile(
    r"\w*[a-z]Tests?|test[A-Z]\w*|.+\.\w*Tests?|.+[-_]tests|__tests_\w+|(?:e2e|it)[-_]test"
)
# Below one of these, folders spell a package's name, as in com/example/demo, and say nothing of its role.
_PACKAGE_ROOT: Final = re.compile(r"(?:^|/)(?:src/\w+/(?=java|kotlin|scala|groovy)|(?=(?:com|org)/))")
_MAIN_SOURCE_SET: Final = re.compile(r"(?:^|/)src/(?:main|\w+Main)/")
_TEST_FILE: Final = re.compile(
    r"""(?x)
      (?:test_.*|tests?|conftest)\.py
    | .*[_-](?:test|tests|unittest)\.(?:py|go|rb|rs|c|cc|cpp|cxx|exs|dart) | .*_spec\.rb | tests\.rs
    | .*[.-](?:test|spec|test-d|e2e|cy)\.[cm]?[jt]sx?
    | \w*[a-z0-9]Tests?\.(?:java|kt|scala|groovy|cs|php|swift)
    """
)


def role_of(path: str) -> Role:
    """Judge a file by its POSIX path within the project.

    The outermost folder that says anything decides, except that fixtures inside tests are examples.
    """
    folder, _, name = path.rpartition("/")
    role = _folder_role(folder + "/")
    if role == "product" and _TEST_FILE.fullmatch(name) and not _MAIN_SOURCE_SET.search(path):
        return "test"
    return role


@lru_cache(maxsize=1)  # a walk gives a folder's files in a row
def _folder_role(folder: str) -> Role:
    if root := _PACKAGE_ROOT.search(folder):
        folder = folder[: root.end()]
    roles = []
    in_source = False
    for part in folder.split("/"):
        if (role := _name_role(part)) and not (in_source and part.lower() in _ORDINARY_WORDS):
            roles.append(role)
        in_source |= part in _SOURCE_FOLDERS
    if not roles:
        return "product"
    return "example" if roles[0] == "test" and "example" in roles else roles[0]


def _name_role(name: str) -> Role | None:
    return _FOLDERS.get(name.lower()) or ("test" if _TEST_FOLDER.fullmatch(name) else None)
