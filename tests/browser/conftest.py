"""Debian's chromium, and a page on which any console error fails the test."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from support.dashboard import Dashboard

# Only a test that fails waits this long. A job may first have to build its kernels on a busy machine.
PATIENCE_MILLISECONDS = 120_000


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium-headless-shell"))
    if not program:  # Ubuntu has Chromium only as a snap
        install = ["playwright", "install", "--with-deps", "--only-shell", "chromium"]
        subprocess.run([sys.executable, "-m", *install], check=True)
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def dashboard(browser, daemon):
    with browser.new_context(viewport={"width": 1280, "height": 900}, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        opened = Dashboard(context.new_page(), daemon.url)
        yield opened
    assert opened.complaints() == []
