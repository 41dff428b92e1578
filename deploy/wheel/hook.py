"""Builds the program, and has Hatchling put it in the wheel."""

import os
import platform
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CLIENT_ALONE = 'For the client alone, which needs no compiler, add "#subdirectory=clients/python" to the URL.'


def build_program(root: str) -> Path:
    """Gives the folder that holds it."""
    if sys.platform != "linux":
        sys.exit(f"Throng's program runs on Linux only. {CLIENT_ALONE}")

    build = os.environ.get("BUILD", "build")
    if subprocess.run(["deploy/wheel/program", build], cwd=root).returncode != 0:
        sys.exit(f"Throng's program could not be built. {CLIENT_ALONE}")
    return Path(root, build, "packed")


class ProgramHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        packed = build_program(self.root)
        build_data["force_include"][str(packed / "throng")] = "throng/bin/throng"
        build_data["force_include"][str(packed / "licences")] = "throng/licences"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-linux_{platform.machine()}"
