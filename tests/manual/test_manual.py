"""The manual's commands, code and links, tried as a reader would try them.

CONTRIBUTING.md says what is done with each sort of code block. The figures that a page shows are Throng's
own, so this keeps the pages true, and is no test of the models.
"""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.daemon import BINARY, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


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


def commands_of(page):
    """Each command, with the lines of output that are shown below it."""
    session = "".join(blocks(page, "console"))
    found = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    return [(command, [line for line in shown.splitlines() if line != "..."]) for command, shown in found]


def script_line(output, command, shown):
    """A command that is shown with an error must fail, and any other must succeed."""
    if_wrong = "&&" if shown and shown[0].startswith("throng: ") else "||"
    return f"{{ {command}; }} > {output} 2>&1 {if_wrong} {{ cat {output} >&2; exit 1; }}; true"


def agrees(shown, printed):
    """The words are the same. A figure may move by 1%, or by four of its standard errors."""
    if NUMBER.sub("#", shown).split() != NUMBER.sub("#", printed).split():
        return False
    expected, actual = ([float(number) for number in NUMBER.findall(line)] for line in (shown, printed))
    noise = 0
    if "±" in shown:
        noise = expected.pop()
        if not math.isclose(noise, actual.pop(), rel_tol=0.5):
            return False
    return all(
        math.isclose(*pair, rel_tol=0.01, abs_tol=4 * noise) for pair in zip(expected, actual, strict=True)
    )


@pages_with("console")
def test_commands_print_what_is_shown(page, run, tmp_path):
    files = re.findall(r"^```\w+ (\S+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    commands = commands_of(page)
    # A reader saves the page's files in the folder that it has changed to.
    folders = [command.removeprefix("cd ") for command, _ in commands if command.startswith("cd ")]
    folder = tmp_path.joinpath(*folders)
    folder.mkdir(exist_ok=True)
    for name, content in files:
        (folder / name).write_text(content)

    run(
        "bash",
        "-c",
        "\n".join(script_line(tmp_path / f"printed.{i}", *step) for i, step in enumerate(commands)),
    )
    for i, (command, shown) in enumerate(commands):
        printed = (tmp_path / f"printed.{i}").read_text()
        for line in shown:
            assert any(
                agrees(line, other) for other in printed.splitlines()
            ), f"$ {command}\n{printed}\nlacks {line}"


@pages_with("python")
def test_python_runs(page, run):
    run(sys.executable, "-c", "\n".join(blocks(page, "python")))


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


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / path for path in re.findall(r"\]\(([^)#]+)", index.read_text())}
    assert set(ROOT.glob("docs/**/*.md")) - listed == {index}
