"""Tell what a project's authors wrote from what they copied in, generated or minified."""

import re
from functools import lru_cache
from typing import Final, Literal

Origin = Literal["written", "generated", "vendored", "minified"]

_PACKAGE_FOLDERS: Final = frozenset(
    {
        "node_modules",
        "bower_components",
        "jspm_packages",
        "site-packages",
        ".venv",
        ".yarn",
        "Pods",
        "Carthage",
    }
)
# Ordinary words, which are also the names of packages and pages in a project's own source.
_VENDOR_FOLDERS: Final = frozenset(
    {"vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty", "3rd_party"}
)
# These count only at the top, and only for their subfolders: `deps/deps.go` is the project's own.
_TOP_VENDOR_FOLDERS: Final = frozenset({"deps", "extern", "venv"})
_OWN_SOURCE_FOLDERS: Final = frozenset(
    {"java", "kotlin", "scala", "groovy", "com", "org"}
    | {"components", "controllers", "models", "pages", "routes", "views"}
)

_LOCK_FILES: Final = frozenset(
    {
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "packages.lock.json",
        ".terraform.lock.hcl",
    }
)
_WRAPPERS: Final = frozenset({"gradlew", "gradlew.bat", "mvnw", "mvnw.cmd"})
_GENERATED_NAMES: Final = _LOCK_FILES | _WRAPPERS
_GENERATED_ENDINGS: Final = (
    *(".lock", ".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", ".pb.swift", ".pb.dart", "_pb.js", "_pb.d.ts"),
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".g.dart", ".freezed.dart", ".g.cs", ".Designer.cs"),
    *(".designer.cs", ".generated.cs", ".generated.ts"),
    ".svg",  # text, but drawn in a program
)
# Generators that write no header, by how their files' names end: MyBatis Generator and gRPC.
_TELLTALES: Final = {"Example.java": b"class GeneratedCriteria", "Grpc.java": b"by gRPC proto compiler"}
_TELLTALE_ENDINGS: Final = tuple(_TELLTALES)
_MINIFIABLE: Final = frozenset({"js", "mjs", "cjs", "css"})
_MINIFIED_STEMS: Final = (".min", "-min")
_MINIFIED_LINE_BYTES: Final = 250
_MINIFIED_FILE_BYTES: Final = 1000
_SAMPLE_BYTES: Final = 10_000
_PROSE: Final = frozenset({"md", "markdown", "mdx", "rst", "txt", "adoc"})

_FOOTER_BYTES: Final = 300
_SOURCE_MAP: Final = re.compile(rb"\n/[/*]# sourceMappingURL=.*\s*\Z")

_HEADER_BYTES: Final = 1200
_HEADER_COMMENTS: Final = re.compile(
    rb"""(?:\xef\xbb\xbf)?(?:\s*+(?:
        /\*(?s:.*?)(?:\*/|\Z) | <!--(?s:.*?)(?:-->|\Z) | \"\"\"(?s:.*?)(?:\"\"\"|\Z)
        | (?://|\#|--|;|%|<\?).*
    ))*+""",
    re.VERBOSE,
)
_MARKER: Final = re.compile(
    rb"""(?mx)
      ^[^\w\n]{0,20} (?:
          @generated\b | (?<=<)auto-?generated\b
        | (?:(?:this|the)\ (?:\w+\ )?(?:file|code|class|module)\ (?:is|was|has\ been)\ )
          (?:auto-?\ ?|automatically\ |machine[ -])?generated\b
        | (?:code\ |file\ )?(?:auto-?\ ?|automatically\ )generated\ (?:by|from|with|using|file|code)\b
        | generated\ (?:automatically|by\ (?:the\ protocol\ buffer|django|cython|gnu\ autoconf))
      )
    | \bgenerated\b (?s:.{0,200}) \bdo\ not\ (?:edit|modify)
    | \bdo\ not\ (?:edit|modify) .{0,200} \bgenerated\b
    """
)


def origin_of(path: str, data: bytes, lines: int) -> Origin:
    """Judge a file by its POSIX path within the project, its header and the length of its lines."""
    folder, _, name = path.rpartition("/")
    if _is_vendor_folder(folder):
        return "vendored"
    if name in _GENERATED_NAMES or name.endswith(_GENERATED_ENDINGS):
        return "generated"
    if name.endswith(_TELLTALE_ENDINGS) and any(telltale in data for telltale in _TELLTALES.values()):
        return "generated"
    stem, _, extension = name.rpartition(".")
    if extension in _MINIFIABLE and (stem.endswith(_MINIFIED_STEMS) or _is_dense(data, lines)):
        return "minified"
    if extension in _MINIFIABLE and _SOURCE_MAP.search(data, max(0, len(data) - _FOOTER_BYTES)):
        return "generated"
    if extension not in _PROSE and _has_generated_header(data):
        return "generated"
    return "written"


def is_vendored(path: str) -> bool:
    """Whether the file at this POSIX path within the project lies in a folder of other people's code."""
    return _is_vendor_folder(path.rpartition("/")[0])


@lru_cache(maxsize=1)  # a walk gives a folder's files in a row
def _is_vendor_folder(folder: str) -> bool:
    parts = folder.split("/")
    if not _PACKAGE_FOLDERS.isdisjoint(parts) or (len(parts) > 1 and parts[0] in _TOP_VENDOR_FOLDERS):
        return True
    for part in folder.lower().split("/"):
        if part in _OWN_SOURCE_FOLDERS:
            return False
        if part in _VENDOR_FOLDERS:
            return True
    return False


def _is_dense(data: bytes, lines: int) -> bool:
    """Long lines full of punctuation. One long string, such as an inline image, is not enough."""
    size = len(data)
    if size < max(_MINIFIED_FILE_BYTES, lines * _MINIFIED_LINE_BYTES):
        return False
    sample = data[:: size // _SAMPLE_BYTES + 1]
    return sample.count(b";") + sample.count(b",") + sample.count(b"{") > len(sample) // 100


def _has_generated_header(data: bytes) -> bool:
    """Only comments above the first code count, so a generator that prints a marker is not caught."""
    head = data[:_HEADER_BYTES]
    if b"enerated" not in head and b"ENERATED" not in head:
        return False
    comments = _HEADER_COMMENTS.match(head)
    return comments is not None and _MARKER.search(comments[0].lower()) is not None
