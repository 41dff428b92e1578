"""What pip calls to build the wheel: Hatchling, then auditwheel, which adds the program's libraries."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import hatchling.build
from hatchling.build import build_sdist

__all__ = ["build_sdist", "build_wheel"]


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, hatchling.build.build_wheel(folder))
        repaired = Path(folder, "repaired")
        repair = [sys.executable, "-m", "auditwheel", "repair", "--plat", "auto", "--wheel-dir"]
        subprocess.run([*repair, repaired, plain], check=True)
        (wheel,) = repaired.glob("*.whl")
        shutil.move(wheel, Path(wheel_directory, wheel.name))
    return wheel.name
