"""The calibration loop of examples/program."""

import json
import re
import runpy
import shutil
import sys

import pytest

from support.daemon import BINARY, ROOT


def test_the_loop_finds_the_parameters_whose_closed_form_gave_the_quotes(tmp_path, monkeypatch, capsys):
    folder = shutil.copytree(ROOT / "examples/program", tmp_path / "program")
    spec = json.loads((folder / "calibration.json").read_text())
    spec["params"]["inputs"] |= {"paths": 20_000, "steps": 16}
    (folder / "quick.json").write_text(json.dumps(spec))
    monkeypatch.setenv("THRONG_BINARY", BINARY)
    monkeypatch.setattr(sys, "argv", ["calibrate.py", str(folder / "quick.json")])

    runpy.run_path(folder / "calibrate.py", run_name="__main__")
    fitted = {name: float(value) for name, value in re.findall(r"(\w+) = (\S+)", capsys.readouterr().out)}

    expected = {"variance": 0.04, "long_variance": 0.07, "vol_of_variance": 0.35, "correlation": -0.6}
    assert fitted == pytest.approx(expected, rel=0.2)
