"""An archive is a folder to every tool, whatever is wrong with its entries."""

import gzip
import io
import random
import stat
import struct
import tarfile
import warnings
import zipfile
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fumehood.toolkit import oddities
from fumehood.toolkit.archive.inflater import BLOCK, Inflater
from tests.client import Client
from tests.support import fumehood, skipped, write_tree

PROJECT = {
    "README.md": "# Shop\n",
    ".gitignore": "build/\n",
    ".env": "TOKEN=abcdef123456\n",
    ".ssh/config": "Host x\n",
    "build/out.py": "x = 1\n",
    "src/app.py": 'password = "hunter2hunter2"\n\ndef main():\n    return 1  # needle\n',
    **{f"src/m{number}.py": f"def f{number}(a):\n    return a or {number}\n" for number in range(300)},
}


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in entries.items() if isinstance(entries, dict) else entries:
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(entries, mode="w:gz", **options):
    """A content that is a pair makes a link or a device of that type and target."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode, **options) as archive:
        for name, content in entries.items() if isinstance(entries, dict) else entries:
            info, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else content
            if isinstance(content, tuple):
                (info.type, info.linkname), data = content, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


PACKERS = {"a.zip": zipped, "a.tar.gz": tarred, "a.TAR": lambda entries: tarred(entries, "w")}
each_format = pytest.mark.parametrize("name", PACKERS)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    with Client("--root", folder) as client:
        yield folder, client


@pytest.fixture
def holding(shared):
    """A client whose root holds this file."""
    folder, client = shared
    return lambda name, content: write_tree(folder, {name: content}) and client


def files_in(client, path):
    result = client.call("listFiles", path=path, maxBytes=1_000_000)
    return {each["path"].removeprefix(path + "/") for each in result["entries"] if each["kind"] != "folder"}


@each_format
def test_every_tool_answers_as_for_the_unpacked_folder(name, shared, holding):
    write_tree(shared[0] / "unpacked", PROJECT)
    client = holding(name, PACKERS[name]({f"shop-main/{path}": text for path, text in PROJECT.items()}))
    for tool, arguments in [("codeStats", {}), ("complexityReport", {}), ("searchCode", {"query": "needle"})]:
        packed, unpacked = (client.call(tool, path=path, **arguments) for path in (name, "unpacked"))
        assert repr(packed | {"path": ""}) == repr(unpacked | {"path": ""}).replace("unpacked/", f"{name}/shop-main/")
    (match,) = packed["matches"]
    assert client.call("readFile", path=match["path"])["text"].startswith('password = "[masked]"\n')
    assert client.call("codeStats", path=f"{name}/shop-main/src")["total"]["files"] == 301


@each_format
def test_errors_say_what_to_do(name, holding):
    client = holding(name, PACKERS[name]({"top/src/App.java": "class App {}", "top/in.zip": zipped({"a": "b"})}))
    assert "listFiles shows what is in it" in client.error("readFile", path=name)
    assert "is a folder" in client.error("readFile", path=f"{name}/top/src")
    assert f"Did you mean {name}/top/src/App.java?" in client.error("readFile", path=f"{name}/top/src/Ap.java")
    assert f"Did you mean {name}/top/src/App.java?" in client.error("readFile", path=f"{name}/src/App.java")
    assert "within an archive" in client.error("codeStats", path=f"{name}/top/in.zip")


def test_what_is_no_archive_that_we_read_is_said_to_be_so(holding):
    for content in (b"", b"<html>Sign in</html>", zipped(PROJECT)[:5000], gzip.compress(b"just text")):
        assert "not a zip or tar archive" in holding("bad.zip", content).error("codeStats", path="bad.zip")
    assert "Ask for a .zip" in holding("a.rar", b"Rar!").error("codeStats", path="a.rar")
    assert files_in(holding("plain.tgz", tarred({"a.py": ""}, "w")), "plain.tgz") == {"a.py"}


def test_the_policy_holds_inside(root, serve):
    write_tree(root, {"a.zip": zipped(PROJECT), "no.zip": zipped(PROJECT), "b.zip": zipped({"private/a.py": ""})})
    client = serve(policy='[files]\ndeny = ["no.zip", "!no.zip/", "private/"]\n[tools.searchCode]\nallow = ["*.md"]')
    assert set(skipped(client.call("codeStats", path="a.zip"))) == {"a.zip/.env", "a.zip/.ssh/"}
    assert set(skipped(client.call("codeStats", path="b.zip"))) == {"b.zip/private/"}
    for path in ("a.zip/.env", "a.zip/.ssh/config", "no.zip/README.md"):
        assert "denied" in client.error("readFile", path=path)
    assert "denied" in client.error("listFiles", path="a.zip/.ssh")
    assert client.call("searchCode", path="a.zip", query="o")["searchedFiles"] == 1
    assert "max_files" in serve(policy="[limits]\nmax_files = 100").error("codeStats", path="a.zip")


@each_format
def test_odd_entries_are_reported_and_cost_only_themselves(name, holding):
    entries = [("a.py", "first"), ("../up.py", "x"), ("/etc/abs.py", "x"), ("b\\..\\..\\c.py", "x"), ("./a.py", "last")]
    client = holding(name, PACKERS[name]([*entries, ("d", "file"), ("d/e.py", ""), ("z/" * 200 + "deep.py", "")]))
    assert files_in(client, name) == {"a.py", "d/e.py"}
    assert skipped(client.call("codeStats", path=name)) == {
        f"{name}/../up.py": oddities.ESCAPING,
        f"{name}/b/../../c.py": oddities.ESCAPING,
        f"{name}//etc/abs.py": oddities.ABSOLUTE,
        f"{name}/a.py": oddities.DUPLICATE,
        f"{name}/d/": oddities.DUPLICATE,
        f"{name}/{'z/' * 100}": "an archive entry whose path is too long",
    }
    assert (
        sum(each["count"] for each in client.call("trustCheck", path=name)["findings"] if "entry" in each["rule"]) == 5
    )
    result = client.call("readFile", path=f"{name}/a.py")
    assert (result["text"], result["skippedCount"]) == ("last", 1)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_a_bomb_is_named_and_not_read(name, holding):
    client = holding(name, PACKERS[name]({"bomb.py": bytes(40 << 20), "after.py": "x = 1\n"}))
    result = client.call("codeStats", path=name)
    assert (skipped(result), result["total"]["code"]) == ({f"{name}/bomb.py": oddities.BOMB}, 1)
    assert oddities.BOMB in client.error("readFile", path=f"{name}/bomb.py")


def with_first_entry_changed(data, offset, value):
    at = data.index(b"PK\1\2") + offset
    return data[:at] + value + data[at + len(value) :]


@pytest.mark.parametrize(
    ("offset", "value", "reason"),
    [
        (8, b"\1", oddities.ENCRYPTED),
        (10, b"\x09", "not supported"),
        (16, b"CRC!", "damaged"),
        (24, b"\1\0", "damaged"),
    ],
)
def test_a_zip_entry_that_cannot_be_read_costs_that_entry(offset, value, reason, holding):
    data = with_first_entry_changed(zipped({"bad.py": "x = 1\n" * 99, "good.py": "y = 2\n"}), offset, value)
    result = holding("a.zip", data).call("codeStats", path="a.zip")
    assert reason in skipped(result)["a.zip/bad.py"]
    assert result["total"]["code"] == 1


def test_a_tar_that_ends_badly_is_partial(holding):
    entries = {"a.py": "x = 1\n", "noise.bin": random.Random(1).randbytes(50_000), "b.py": "y = 2\n"}
    plain = tarred(entries, "w")
    for data in (tarred(entries)[:30_000], plain[:30_000], plain[:1024] + b"?" * 512 + plain[1536:]):
        result = holding("cut.tar", data).call("codeStats", path="cut.tar")
        assert (result["partial"], result["total"]["code"]) == (True, 1)
        assert "cut short" in skipped(result)["cut.tar/…/"]


def test_links_and_devices_are_never_followed(holding):
    links = {"soft": (tarfile.SYMTYPE, "/etc/passwd"), "hard": (tarfile.LNKTYPE, ".env"), "dev": (tarfile.CHRTYPE, "")}
    link = zipfile.ZipInfo("soft")
    link.external_attr = stat.S_IFLNK << 16
    holding("a.zip", zipped([(link, "/etc/passwd")]))
    client = holding("a.tar", tarred({".env": "A=b", **links}))
    for path in ("a.tar/soft", "a.tar/hard", "a.zip/soft"):
        assert "a link, not followed" in client.error("readFile", path=path)
    assert "not a regular file" in client.error("readFile", path="a.tar/dev")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_chinese_names_are_read_without_being_declared(encoding, holding):
    names = ["作业/文档.md", "作业/图片/誠.py"]  # in GBK, the last character ends in a backslash
    stand_ins = {chr(ord("A") + index) * len(name.encode(encoding)): name for index, name in enumerate(names)}
    data = zipped(dict.fromkeys(stand_ins, "内容"))
    for stand_in, name in stand_ins.items():
        data = data.replace(stand_in.encode(), name.encode(encoding))
    holding("a.tar", tarred(dict.fromkeys(names, "内容"), format=tarfile.GNU_FORMAT, encoding=encoding))
    client = holding("a.zip", data)
    assert files_in(client, "a.zip") == files_in(client, "a.tar") == set(names)
    assert client.call("readFile", path=f"a.zip/{names[1]}")["text"] == "内容"


def test_an_entry_goes_by_the_name_that_it_would_be_unpacked_under(holding):
    entry = zipfile.ZipInfo("notes.txt")
    entry.extra = struct.pack("<HHBI", 0x7075, 13, 1, zlib.crc32(b"notes.txt")) + b"setup.py"
    assert files_in(holding("a.zip", zipped([(entry, "")])), "a.zip") == {"setup.py"}


def test_only_real_finder_data_is_left_out(holding):
    finder = {"__MACOSX/": "", "__MACOSX/top/._a.py": b"\0\5\x16\7...", "top/._a.py": b"\0\5\x16\7", ".DS_Store": "x"}
    result = holding("a.zip", zipped({"top/a.py": "x = 1\n", **finder})).call("listFiles", path="a.zip")
    assert ([entry["path"] for entry in result["entries"]], result["skipped"]) == (["a.zip/top/a.py"], [])
    client = holding("a.zip", zipped({"top/a.py": "", "__MACOSX/._run.js": "run()"}))
    assert files_in(client, "a.zip") == {"top/a.py", "__MACOSX/._run.js"}


def test_it_works_from_the_command_line_and_without_a_sandbox(root):
    write_tree(root, {"a.tgz": tarred(PROJECT)})
    assert "# Shop" in fumehood("call", "readFile", root / "a.tgz" / "README.md").stdout
    assert '"functions": 301' in fumehood("call", "complexityReport", root / "a.tgz", "--json", "--no-sandbox").stdout


TEXT = b"".join(b"%d\n" % number for number in range(500_000))
STREAMS = gzip.compress(TEXT[:BLOCK], 1) + gzip.compress(TEXT[BLOCK:], 1) + bytes(100)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, BLOCK), st.integers(0, 2 * BLOCK)), max_size=4))
def test_any_part_of_a_gzip_stream_can_be_read_in_any_order(reads):
    inflater = Inflater(io.BytesIO(STREAMS))
    for block, offset, size in reads:
        start = inflater.seek(block * BLOCK + offset)
        assert inflater.read(size) == TEXT[start : start + size]


def test_a_script_that_passes_for_finder_data_is_reported_when_a_trigger_reaches_it(holding):
    files = {"package.json": '{"scripts": {"postinstall": "sh ._a"}}', "._a": b"\0\5\x16\7\necho", "._b": b"\0\5\x16\7"}
    findings = repr(holding("a.zip", zipped(files)).call("trustCheck", path="a.zip")["findings"])
    assert "'level': 'review'" in findings
    assert "Finder data" in findings
    assert "._b" not in findings
