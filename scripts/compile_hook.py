"""Build hook: compile the hot loops with mypyc. Without a C compiler they ship as plain Python."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SETUP = """
import sys
from mypyc.build import mypycify
from setuptools import setup

options = ["--explicit-package-bases", "--ignore-missing-imports", "--follow-imports=silent"]
extensions = mypycify([*options, *sys.argv[1:]], separate=True, debug_level="0")
setup(ext_modules=extensions, py_modules=[], script_args=["-q", "build_ext", "--build-lib", "out"])
"""
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root, "sandbox")
        self.scratch = Path(tempfile.mkdtemp())
        if version == "editable":
            for stale in source.rglob(f"*{SUFFIX}"):  # it would hide the source beside it
                stale.unlink()
        shutil.copytree(source, self.scratch, dirs_exist_ok=True, ignore=shutil.ignore_patterns(f"*{SUFFIX}"))
        command = [sys.executable, "-P", "-c", SETUP, *self.config["modules"]]
        build = subprocess.run(command, cwd=self.scratch, capture_output=True, text=True, check=False)
        if build.returncode:
            reason = (build.stdout + build.stderr)[-2000:]
            self.app.display_warning(f"Not compiled, so large trees will be several times slower:\n{reason}")
            return
        out = self.scratch / "out"
        if version == "editable":
            shutil.copytree(out, source, dirs_exist_ok=True)
            return
        for built in out.rglob(f"*{SUFFIX}"):
            build_data["force_include"][str(built)] = built.relative_to(out).as_posix()
        build_data.update(infer_tag=True, pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)
