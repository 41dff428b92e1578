"""The program that the wheel holds, and the command `throng` that starts it.

It stands outside the package so that the command does not wait for pandas to be imported.
"""

import importlib.util
import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent / "throng"
BUNDLED = PACKAGE / "bin/throng"


def cpu_driver() -> Path | None:
    """The library of the extra `cpu`, which lies where PyOpenCL would look for it."""
    pocl = importlib.util.find_spec("pocl_binary_distribution")
    if not pocl or not pocl.origin:
        return None
    return next(Path(pocl.origin).parents[1].glob("pyopencl/.libs/libpocl*.so"), None)


def environment() -> dict[str, str]:
    """This process's, and a driver for the program to use if the system has no device."""
    variables = dict(os.environ)
    if driver := cpu_driver():
        variables.setdefault("THRONG_CPU_DRIVER", str(driver))
        folders = [variables.get("LIBRARY_PATH"), str(PACKAGE / "linker")]
        variables["LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    return variables


def main() -> None:
    os.execve(BUNDLED, ["throng", *sys.argv[1:]], environment())
