import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packageurl import PackageURL

from fumehood.analysis.manifests.report import package_url
from tests.manifests.rows import edges, row, rows, versions

MANIFEST = json.dumps({"dependencies": {"@s/a": "^1.0.0", "old": "npm:b@^1.0.0"}, "devDependencies": {"b": "^2.0.0"}})
LOCKS = {
    "npm 1": """{"lockfileVersion": 1, "dependencies": {
        "@s/a": {"version": "1.1.0", "requires": {"c": "^1"}}, "old": {"version": "npm:b@1.2.0"},
        "b": {"version": "2.3.0", "requires": {"c": "^2"}, "dependencies": {"c": {"version": "2.0.0"}}},
        "c": {"version": "1.0.0"}}}""",
    "npm 3": """{"packages": {"": {}, "node_modules/@s/a": {"version": "1.1.0", "dependencies": {"c": "^1"}},
        "node_modules/old": {"name": "b", "version": "1.2.0"}, "node_modules/c": {"version": "1.0.0"},
        "node_modules/b": {"version": "2.3.0", "dependencies": {"c": "^2"}},
        "node_modules/b/node_modules/c": {"version": "2.0.0"}}}""",
    "yarn 1": """# yarn lockfile v1
"@s/a@^1.0.0", "@s/a@~1.1":
  version "1.1.0"
  resolved "https://registry.example.org/@s/a/-/a-1.1.0.tgz#abc"
  dependencies:
    c "^1"
b@^2.0.0:
  version "2.3.0"
  dependencies:
    c ">= 2 < 3"
"old@npm:b@^1.0.0":
  version "1.2.0"
c@^1:
  version "1.0.0"
"c@>= 2 < 3":
  version "2.0.0"
""",
    "yarn 4": """__metadata:
  version: 8
"@s/a@npm:^1.0.0, @s/a@npm:~1.1":
  version: 1.1.0
  resolution: "@s/a@npm:1.1.0"
  dependencies:
    c: "npm:^1"
"b@npm:^2.0.0":
  version: 2.3.0
  resolution: "b@npm:2.3.0"
  dependencies:
    c: "npm:^2"
"old@npm:b@^1.0.0":
  version: 1.2.0
  resolution: "b@npm:1.2.0"
"c@npm:^1":
  version: 1.0.0
"c@npm:^2":
  version: 2.0.0
"root@workspace:.":
  version: 0.0.0-use.local
  resolution: "root@workspace:."
""",
    "pnpm 5": """lockfileVersion: 5.4
dependencies:
  '@s/a': 1.1.0_c@1.0.0
  old: /b/1.2.0
devDependencies:
  b: 2.3.0
packages:
  /@s/a/1.1.0_c@1.0.0:
    dependencies:
      c: 1.0.0
  /b/1.2.0:
    dev: false
  /b/2.3.0:
    dependencies:
      c: 2.0.0
  /c/1.0.0:
    dev: false
  /c/2.0.0:
    dev: true
""",
    "pnpm 6": """lockfileVersion: '6.0'
dependencies:
  '@s/a': {specifier: ^1.0.0, version: 1.1.0(c@1.0.0)}
  old: {specifier: 'npm:b@^1.0.0', version: /b@1.2.0}
devDependencies:
  b: {specifier: ^2.0.0, version: 2.3.0}
packages:
  /@s/a@1.1.0(c@1.0.0):
    dependencies:
      c: 1.0.0
  /b@1.2.0: {}
  /b@2.3.0:
    dependencies:
      c: 2.0.0
  /c@1.0.0: {}
  /c@2.0.0: {}
""",
    "bun 1": """{"workspaces": {"": {"name": "root",},}, "packages": {
        "@s/a": ["@s/a@1.1.0", "", {"dependencies": {"c": "^1"}}, "sha512-x"], "old": ["b@1.2.0", "", {}, ""],
        "b": ["b@2.3.0", "", {"dependencies": {"c": "^2"}}, ""], "c": ["c@1.0.0"], "b/c": ["c@2.0.0"],}}""",
}
NAMES = {"npm": "package-lock.json", "yarn": "yarn.lock", "pnpm": "pnpm-lock.yaml", "bun": "bun.lock"}


@pytest.mark.parametrize("kind", LOCKS)
def test_every_lock_format_gives_the_same_tree(analyse, kind):
    files = {"package.json": MANIFEST, NAMES[kind.split()[0]]: LOCKS[kind]}
    direct = {("@s/a", "1.1.0", "runtime"), ("b", "1.2.0", "runtime"), ("b", "2.3.0", "dev")}
    assert rows(analyse(files)) == direct
    whole = analyse(files, includeTransitive=True)
    assert rows(whole) == direct | {("c", "1.0.0", "runtime"), ("c", "2.0.0", "dev")}
    assert {each["name"] for each in whole["dependencies"] if not each["direct"]} == {"c"}
    assert row(whole, "@s/a")["purl"] == "pkg:npm/%40s/a@1.1.0"
    assert not whole["loose"]


def test_workspaces_and_sources(analyse):
    needs = {"lib": "*", "fork": "user/fork#main", "tar": "https://example.org/t.tgz", "far": "file:../../../far"}
    result = analyse(
        {
            "package.json": '{"workspaces": ["./packages/*"]}',
            "packages/app/package.json": json.dumps({"name": "app", "dependencies": needs | {"stray": "1.0.0"}}),
            "packages/lib/package.json": '{"name": "lib"}',
            "other/package.json": '{"name": "stray"}',
            "node_modules/x/package.json": '{"dependencies": {"installed": "1"}}',
        }
    )
    assert edges(result) == {("app", "lib")}
    assert versions(result) == {"fork": None, "tar": None, "far": None, "stray": "1.0.0"}
    assert {each["name"]: each["why"] for each in result["loose"]} == {"fork": "git", "tar": "url", "far": "path"}
    assert result["total"]["vendoredManifests"] == 1


def test_a_lock_does_not_pin_a_package_outside_its_workspace(analyse):
    files = {
        "package.json": MANIFEST,
        "yarn.lock": LOCKS["yarn 1"],
        "tool/package.json": '{"dependencies": {"c": "^1"}}',
    }
    assert row(analyse(files), "c")["version"] == "^1"


def test_a_lock_without_a_manifest_is_listed(analyse):
    assert set(versions(analyse({"package-lock.json": LOCKS["npm 3"]}))) == {"@s/a", "b", "c"}


@pytest.mark.parametrize(("kind", "line"), [("npm 1", 4), ("npm 3", 2), ("yarn 1", 13), ("pnpm 6", 15), ("bun 1", 3)])
def test_a_transitive_package_is_cited_in_its_lock(analyse, kind, line):
    result = analyse({"package.json": MANIFEST, NAMES[kind.split()[0]]: LOCKS[kind]}, includeTransitive=True)
    assert [each["line"] for each in result["dependencies"] if each["purl"] == "pkg:npm/c@1.0.0"] == [line]


@given(
    st.sampled_from(["npm", "pypi", "golang"]),
    st.from_regex(r"(@a/)?[aZ0][aZ0._-]{0,4}", fullmatch=True),
    st.text("1aZ.+_"),
)
def test_package_urls_are_those_of_the_library(ecosystem, name, version):
    namespace, _, last = name.rpartition("/")
    assert package_url(ecosystem, name, version) == PackageURL(ecosystem, namespace, last, version).to_string()


def test_a_protocol_is_not_a_version(analyse):
    manifest = '{"dependencies": {"a": "patch:a@npm%3A1.2.3#./a.patch", "b": "jsr:@std/b@1", "c": {"version": "1"}}}'
    result = analyse({"package.json": manifest, "package-lock.json": "[]"})
    assert versions(result) == {"a": "1.2.3", "b": None}
    assert "not a string" in result["problems"]["package.json"]
    assert result["problems"]["package-lock.json"] == "line 1: not a JSON object"
