"""The outer wall of the `process` backend: namespaces in which only the roots and our code exist.

Landlock stops a worker reading other files. This also stops it learning which files there are.
"""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from fumehood.worker.runtime import code_paths, outermost

# Not PATH: that can hold folders of the very project under examination.
SEARCH_PATH = "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin"


def _interpreter_paths() -> list[str]:
    """Each link on the way to the executable has to be there."""
    paths = [os.path.join(sys.prefix, "pyvenv.cfg"), sys.executable]
    while os.path.islink(paths[-1]):
        paths.append(os.path.normpath(os.path.join(os.path.dirname(paths[-1]), os.readlink(paths[-1]))))
    return [paths[0], *map(os.path.dirname, paths[1:])]


def wrapper(roots: Sequence[Path], plugins: Sequence[str]) -> list[str] | None:
    """What to put before a command, or None if bubblewrap is not installed."""
    program = shutil.which("bwrap", path=SEARCH_PATH)
    if program is None:
        return None
    shown = [*code_paths(plugins), *_interpreter_paths(), *map(str, roots)]
    shown = outermost([*shown, *map(os.path.realpath, shown)])
    # No --die-with-parent: killed early, bubblewrap strands its child. The parent ends when its socket closes.
    # No --new-session: it is started in one, and must stay in that process group.
    return [
        *(program, "--unshare-all", "--cap-drop", "ALL", "--chdir", "/"),
        *(word for path in shown for word in ("--ro-bind-try", path, path)),
        *("--proc", "/proc", "--dev-bind", "/dev/null", "/dev/null", "--remount-ro", "/", "--"),
    ]
