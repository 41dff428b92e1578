"""The packages as users get them. tests/deploy/wheel tries the wheel that holds the program."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import tomllib

import throng
from support.daemon import BINARY, ROOT

CLIENT = ROOT / "clients/python"
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
KINDS = sorted(schema.stem for schema in (ROOT / "schema/kinds").glob("*.json"))
FIRST_USE = """
import importlib.resources, sys, throng
assert throng.__file__.startswith(sys.prefix)
assert importlib.resources.files(throng).joinpath("py.typed").is_file()
with throng.local() as client:
    print(client.run({"kind": "economy"}).series("distribution")["mass"].sum())
"""


def install_and_run(requirement, folder):
    python = folder / "fresh/bin/python"
    venv.create(folder / "fresh", symlinks=True)
    subprocess.run([*PIP, "--python", python, "install", "--no-compile", requirement], check=True)
    variables = os.environ | {"THRONG_BINARY": BINARY}
    return float(subprocess.check_output([python, "-I", "-c", FIRST_USE], cwd=folder, env=variables))


def test_one_version_serves_the_program_the_package_and_the_changelog():
    releases = re.findall(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)

    assert subprocess.check_output([BINARY, "--version"], text=True) == f"throng {throng.__version__}\n"
    assert releases[:1] in ([], [throng.__version__])


def test_the_two_python_packages_need_the_same():
    whole, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT, CLIENT)
    )

    for field in ("requires-python", "dependencies", "optional-dependencies"):
        assert whole[field] == client[field]


def test_a_spare_driver_serves_only_when_the_system_has_no_device(tmp_path):
    def devices(**variables):
        done = subprocess.run([BINARY, "devices"], env=os.environ | variables, text=True, capture_output=True)
        return done.stdout + done.stderr

    hidden = {"OCL_ICD_VENDORS": str(tmp_path)}
    pocl = {"THRONG_CPU_DRIVER": Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()}

    assert "extra `cpu`" in devices(**hidden)
    assert devices(**hidden, **pocl).startswith("cpu0")
    assert "without the linker ld" in devices(**hidden, **pocl, PATH=str(tmp_path))
    assert "cannot be loaded" in devices(**hidden, THRONG_CPU_DRIVER="absent.so")
    assert devices(THRONG_CPU_DRIVER="absent.so") == devices()


def test_the_debian_package_has_a_unit_that_starts_its_program(tmp_path):
    package = subprocess.check_output(["deploy/deb/build", BINARY, tmp_path], cwd=ROOT, text=True).strip()
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path / "root"], check=True)
    unit = (tmp_path / "root/lib/systemd/system/throng.service").read_text()
    program = tmp_path / "root" / Path(re.search(r"^ExecStart=(\S+)", unit, re.MULTILINE)[1]).relative_to("/")
    fields = subprocess.check_output(["dpkg-deb", "--field", package, "Version", "Depends"], text=True)

    assert throng.__version__ in subprocess.check_output([program, "--version"], text=True)
    assert f"Version: {throng.__version__}" in fields
    assert "libsqlite3" in fields


def test_the_packed_libraries_licences_are_gathered(tmp_path):
    subprocess.run(["deploy/licences", BINARY, tmp_path], cwd=ROOT, check=True)
    (server,) = tmp_path.glob("libmicrohttpd*.txt")

    assert "LGPL" in server.read_text()
    assert "Chart.js" in (tmp_path / "libjs-chart.js.txt").read_text()
    assert (tmp_path / "common-licenses/LGPL-2.1").stat().st_size > 20_000
    assert "is built from curl" in (tmp_path / "SOURCES").read_text()


def test_the_client_alone_is_installed_by_git_url(tmp_path):
    """From a new repository, so that it is the working tree that is tested and not the last commit."""
    repository = tmp_path / "repository"
    shutil.copytree(CLIENT, repository / "clients/python")
    shutil.copy(ROOT / ".gitignore", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Add the client"]):
        subprocess.run([*git, *command], check=True)

    url = f"git+{repository.as_uri()}#subdirectory=clients/python"
    assert install_and_run(url, tmp_path) == pytest.approx(1)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_an_example_that_runs(kind, monkeypatch, capsys):
    monkeypatch.setenv("THRONG_BINARY", BINARY)
    runpy.run_path(CLIENT / f"examples/{kind}.py")
    printed = capsys.readouterr().out

    assert any(character.isdigit() for character in printed)
    assert "failed" not in printed
