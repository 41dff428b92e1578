"""What the tests of the Python client and of the dashboard share."""

import pytest

import throng
from support.daemon import Daemon


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("daemon")) as running:
        yield running


@pytest.fixture
def client(daemon):
    """Whatever a test leaves running is cancelled, so that it holds up no other."""
    with throng.Client(daemon.url) as opened:
        yield opened
        for job in [*opened.jobs(state="queued"), *opened.jobs(state="running")]:
            job.cancel()


def pytest_terminal_summary(terminalreporter):
    """The counts as cmocka prints them, which is how tests/run reads them."""
    stats = terminalreporter.stats
    failed = {report.nodeid for report in stats.get("failed", []) + stats.get("error", [])}
    passed = {report.nodeid for report in stats.get("passed", [])} - failed
    terminalreporter.write_line(f"[  PASSED  ] {len(passed)} test(s).")
    if failed:
        terminalreporter.write_line(f"[  FAILED  ] {len(failed)} test(s).")
