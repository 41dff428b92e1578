"""A real daemon that a test can stop and start again at the same address."""

import os
import re
import signal
from pathlib import Path

from throng.daemon import await_url, start

ROOT = Path(__file__).parents[2]
BINARY = str(ROOT / os.environ.get("THRONG_BINARY", "build/throng"))


class Daemon:
    def __init__(self, folder, *flags):
        self.data = folder / "data"
        self.journal = folder / "journal"
        self.flags = flags
        self.url = "http://127.0.0.1:0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        address = self.url.removeprefix("http://")
        self.process = start(
            [BINARY, "serve", "--listen", address, "--data", self.data, *self.flags], self.journal
        )
        self.url = await_url(self.process, self.journal)

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        self.process.communicate()

    def peak_bytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1])
