"""--no-sandbox on a Python that lacks what Windows lacks, in the front end, the worker and its helpers."""

import subprocess
import sysconfig
import venv

from tests.support import skipped, write_tree

TAKE_AWAY = """
import os, site, sys
site.addsitedir({packages!r})
import psutil  # it has its own code for each system
for name in ("fork", "O_NOFOLLOW", "O_NONBLOCK", "O_PATH", "killpg", "sched_getaffinity"):
    delattr(os, name)
for name in ("resource", "fumehood.worker.seccomp", "fumehood.worker.landlock"):
    sys.modules[name] = None
"""


def test_every_file_tool_works(serve, root, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    packages = next((tmp_path / "env/lib").glob("*/site-packages"))
    (packages / "take_away.py").write_text(TAKE_AWAY.format(packages=sysconfig.get_path("purelib")), "utf-8")
    (packages / "take_away.pth").write_text("import take_away", "utf-8")
    assert (
        b"no attribute 'fork'"
        in subprocess.run([python, "-Ic", "import os; os.fork"], capture_output=True, check=False).stderr
    )
    write_tree(root, {"a.py": "# c\nx = 1\n", ".env": "S=1"})
    (root / "link.py").symlink_to(tmp_path / "env/pyvenv.cfg")

    client = serve("--no-sandbox", command=[python, "-I", "-m", "fumehood.cli"], plugins=["probes"])
    stats = client.call("codeStats")
    assert (stats["total"]["code"], stats["isolation"], set(skipped(stats))) == (1, "none", {".env", "link.py"})
    assert client.call("readFile", path="a.py")["text"] == "# c\nx = 1\n"
    assert client.call("searchCode", query="x")["totalMatches"] == 1
    assert client.call("listFiles")["totalFiles"] == 1
    assert "outside the roots" in client.error("readFile", path="link.py")
    assert client.call("map_over", items=["fine", "crash"])["result"] == ["fine"]
    assert "no attribute 'fork'" in client.error("attempt", act="fork")
