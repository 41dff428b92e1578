"""The client as users get it: installed by pip into a fresh environment, away from the checkout."""

import os
import runpy
import shutil
import subprocess
import sys
import venv

import pytest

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


def test_the_wheel_runs_a_job(tmp_path):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, CLIENT], check=True)
    (wheel,) = tmp_path.glob("*.whl")

    assert install_and_run(wheel, tmp_path) == pytest.approx(1)
    assert wheel.name.split("-")[1] in subprocess.check_output([BINARY, "--version"], text=True).split()


def test_a_git_url_runs_a_job(tmp_path):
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
