"""The manual's commands, code and links, tried as a reader would try them.

Blocks marked `console`, `python` and `json` are run or checked. Those marked `sh` install
or deploy, and are not. A block with a file name after its language is saved under that name.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.daemon import BINARY, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
PYTHON_PRELUDE = 'import throng\nclient = throng.Client()\nspec = {"kind": "economy", "params": {}}\n'


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def run(daemon, tmp_path):
    """Runs a command in what looks like a clone, with Throng installed and a daemon running."""
    for name in ("examples", "clients"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = os.pathsep.join([str(Path(BINARY).parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = {
        "PATH": path,
        "THRONG_BINARY": BINARY,
        "THRONG_URL": daemon.url,
        "PYTHONPATH": str(ROOT / "clients/python"),
    }

    def run_command(*command, given=None):
        done = subprocess.run(
            command, input=given, cwd=tmp_path, env=os.environ | settings, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stderr[-3000:]

    return run_command


def script_of(session):
    """A command that is shown with an error must fail, and with that error."""
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        if shown.startswith("throng: "):
            yield f"if {command} 2> error; then exit 1; fi"
            yield f"grep -F -f - error <<'END'\n{shown.splitlines()[0]}\nEND"
        else:
            yield command


@pages_with("console")
def test_commands_run(page, run, tmp_path):
    for name, content in re.findall(r"^```\w+ (\S+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        (tmp_path / name).write_text(content)
    run("bash", "-exc", "\n".join(script_of("".join(blocks(page, "console")))))


@pages_with("python")
def test_python_runs(page, run):
    for block in blocks(page, "python"):
        run(sys.executable, "-c", PYTHON_PRELUDE + block)


def test_whole_specs_are_valid(run):
    specs = [
        block for page in PAGES for block in blocks(page, "json") if re.match(r'{\s*"(kind|job)"', block)
    ]
    self_contained = [spec for spec in specs if '"path"' not in spec]
    assert self_contained
    for spec in self_contained:
        run("throng", "check", "-", given=json.dumps(json.loads(spec)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
