import pytest

from tests.manifests.rows import edges, row, rows, versions


def test_requirements_files(analyse):
    result = analyse(
        {
            "requirements.txt": "-c pins.txt\n-r more/base.txt\n--index-url https://example.org\n-e .\n"
            "A_b[x] >= 1, < 2 ; python_version < '3.12'  # why\nhashed==1.0 \\\n  --hash=sha256:00\n"
            "-e git+https://example.org/r.git@v1#egg=From_Git\nwheel @ https://example.org/w.whl\nwild==2.*\n",
            "more/base.txt": "held\nfree",
            "pins.txt": "held==3\nunused==1",
            "requirements-dev.txt": "-r requirements.txt\nruff==1",
            "tests/requirements.txt": "pytest==8",
        }
    )
    runtime = {"a-b": ">= 1, < 2", "hashed": "1.0", "from-git": None, "wheel": None, "wild": "==2.*", "held": "3"}
    others = {("free", None, "runtime"), ("ruff", "1", "dev"), ("pytest", "8", "test")}
    assert rows(result) == {(name, version, "runtime") for name, version in runtime.items()} | others
    assert (row(result, "hashed")["line"], row(result, "from-git")["source"]) == (6, "git")
    assert not result["problems"]


def test_pip_compile_output(analyse):
    compiled = "flask==3.0\n    # via -r requirements.in\njinja2==3.1\n    # via\n    #   flask\n"
    for files in ({"requirements.txt": compiled}, {"requirements.txt": compiled, "requirements.in": "flask>=2"}):
        assert versions(analyse(files)) == {"flask": "3.0"}
        assert not row(analyse(files, includeTransitive=True), "jinja2")["direct"]


def test_poetry(analyse):
    project = """[tool.poetry.dependencies]
        python = "^3.11"
        Requests = "^2"
        extra = { version = "1.0", optional = true }
        [tool.poetry.group.test.dependencies]
        pytest = "*"
        """
    lock = """[[package]]\nname = "requests"\nversion = "2.32.3"\nfiles = [\n    {file = "a.whl", hash = "x"},\n]
        [package.dependencies]\nidna = ">=2"\n[[package]]\nname = "idna"\nversion = "3.7"\n"""
    result = analyse({"pyproject.toml": project, "poetry.lock": lock}, includeTransitive=True)
    assert rows(result) == {
        ("requests", "2.32.3", "runtime"),
        ("idna", "3.7", "runtime"),
        ("extra", "1.0", "optional"),
        ("pytest", "*", "dev"),
    }
    assert row(result, "idna")["line"] == 10


def test_uv_workspace(analyse):
    packages = [
        ("app", "0", 'editable = "app"'),
        ("numpy", "1.26.0", 'registry = "r"'),
        ("numpy", "2.1.0", 'registry = "r"'),
    ]
    result = analyse(
        {
            "pyproject.toml": "[tool.uv.workspace]\nmembers = ['*']\n[tool.uv.sources]\nlib = { workspace = true }",
            "app/pyproject.toml": "[project]\nname = 'app'\ndependencies = ['lib', 'numpy>=2']",
            "lib/pyproject.toml": "[project]\nname = 'lib'",
            "uv.lock": "".join(
                f'[[package]]\nname = "{n}"\nversion = "{v}"\nsource = {{ {s} }}\n' for n, v, s in packages
            ),
        }
    )
    assert (rows(result), edges(result)) == ({("numpy", "2.1.0", "runtime")}, {("app", "lib")})


def test_pipenv(analyse):
    lock = '{"_meta": {}, "default": {"flask": {"version": "==3.0.3"}}, "develop": {"black": {"version": "==24.1"}}}'
    result = analyse(
        {"Pipfile": '[packages]\nFlask = "*"\n[dev-packages]\nblack = {version = "*"}', "Pipfile.lock": lock}
    )
    assert rows(result) == {("flask", "3.0.3", "runtime"), ("black", "24.1", "dev")}


def test_setuptools(analyse):
    script = "BASE = ['a>=1']\nsetup(name='p',\n install_requires=BASE + ['b'], extras_require={'x': ['c==1']},\n"
    config = "[options]\ninstall_requires =\n    d>=2; os_name == 'nt'\n[options.extras_require]\ny = e==3\n"
    result = analyse({"setup.py": script + " tests_require=open('t').readlines())", "setup.cfg": config})
    assert versions(result) == {"a": ">=1", "b": None, "c": "1", "d": ">=2", "e": "3"}
    assert result["problems"]["setup.py"].startswith("line 4: some requirements are computed")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", "setup(**load())"),
        ("setup.py", "options = {}; options['install_requires'] = ['a']; setup(**options)"),
        ("pyproject.toml", 'project.dynamic = ["dependencies"]'),
        ("pyproject.toml", 'project.dependencies = { a = "1" }'),
    ],
)
def test_requirements_that_cannot_be_told_do_not_look_like_none(analyse, name, text):
    result = analyse({name: text})
    assert not result["dependencies"]
    assert result["problems"][name].startswith("line 1:")


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "options = {'install_requires': ['a==1']}\nsetup(**options)"},
        {"pyproject.toml": '[tool.flit.metadata]\nrequires = ["a==1"]'},
        {"Pipfile": '[packages]\na = "==1"\ne1839a8 = { path = ".", editable = true }'},
        {"requirements/base.txt": "a==1", "requirements/README.txt": "Requirements"},
    ],
)
def test_only_what_is_required_is_listed(analyse, files):
    result = analyse(files)
    assert (versions(result), result["problems"]) == ({"a": "1"}, {})


def test_a_compiled_file_keeps_what_comes_from_git(analyse):
    files = {"requirements.in": "a", "requirements.txt": "a==1\nb @ git+https://example.org/b\n    # via a"}
    assert row(analyse(files, includeTransitive=True), "b")["source"] == "git"
