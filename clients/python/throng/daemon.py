"""A private daemon that lives as long as its client, for a notebook or a script."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
import time
import weakref
from pathlib import Path

import throng_program

from .client import Client
from .errors import Unreachable
from .specs import FilePath

START_SECONDS = 120

# Stops the daemon when its stdin closes, which happens even if a notebook's kernel is killed.
TETHER = 'exec 3<&0; (read -r _ <&3; kill $$) & exec "$@" < /dev/null 3<&-'


class LocalClient(Client):
    """What local() gives. `dashboard_url` opens the dashboard, signed in."""

    def __init__(self, url: str, token: str, process: subprocess.Popen[bytes], folder: Path) -> None:
        super().__init__(url, token, retry_seconds=1)
        self.dashboard_url = f"{url}/#/sign-in?token={token}"
        self.pid = process.pid
        self._process = process
        self._connection.sign_in_url = self.dashboard_url
        # Not when the client is collected: its jobs and results may still be in use.
        self._stop = weakref.finalize(self._connection, stop, process, folder, os.getpid())

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        """Stops the daemon. Without `data`, its jobs go with it."""
        super().close()
        self._stop()


def local(
    *, data: FilePath | None = None, devices: str | None = None, binary: FilePath | None = None
) -> LocalClient:
    """Starts `throng serve` on a free port of this machine, with a token that only this client has.

    `data` is a folder in which jobs outlive the daemon. `binary` is THRONG_BINARY, the wheel's own
    program, or `throng` on the PATH.
    """
    command = [find_binary(binary), "serve", "--listen=127.0.0.1:0", "--log-level=info"]
    folder = Path(tempfile.mkdtemp(prefix="throng-"))
    token = secrets.token_hex(16)

    (folder / "token").write_text(token + "\n")
    command += [f"--token-file={folder / 'token'}", f"--data={Path(data or folder / 'data').expanduser()}"]
    if devices:
        command.append(f"--devices={devices}")
    process = start(command, folder / "journal")
    try:
        return LocalClient(await_url(process, folder / "journal"), token, process, folder)
    except BaseException:
        stop(process, folder, os.getpid())
        raise


def find_binary(binary: FilePath | None) -> str:
    usual = throng_program.BUNDLED if throng_program.BUNDLED.exists() else "throng"
    name = os.path.expanduser(binary or os.environ.get("THRONG_BINARY") or usual)
    found = shutil.which(name)
    if not found:
        raise Unreachable(f"there is no program {name}; put throng on the PATH, or name it in THRONG_BINARY")
    return found


def start(command: list[str], journal: Path) -> subprocess.Popen[bytes]:
    """In a session of its own, so that interrupting a cell does not stop it."""
    with journal.open("wb") as output:
        return subprocess.Popen(
            ["/bin/sh", "-c", TETHER, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=throng_program.environment(),
            start_new_session=True,
        )


def await_url(process: subprocess.Popen[bytes], journal: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for line in journal.read_text(errors="replace").splitlines():
            if '"event":"listening"' in line and line.endswith("}"):
                return str(json.loads(line)["url"])
        time.sleep(0.01)
    raise Unreachable(f"the daemon did not start: {journal.read_text(errors='replace').strip()}")


def stop(process: subprocess.Popen[bytes], folder: Path, owner: int) -> None:
    """A forked child inherits its parent's finalizers, and must leave the parent's jobs alone."""
    if os.getpid() != owner:
        return
    process.terminate()
    process.communicate()
    shutil.rmtree(folder)
