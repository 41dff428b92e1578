"""Reaching a daemon: retries, tokens and the private daemon of a notebook."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest

import throng
from support.daemon import BINARY, ROOT, Daemon
from support.samples import endless_job, quick_job


@pytest.fixture
def lossy_url(daemon):
    """A relay that passes every POST on to the daemon, and loses the first answer."""
    statuses = []

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            answer = httpx.post(
                daemon.url + self.path, content=body, headers=dict(self.headers), trust_env=False
            )
            statuses.append(answer.status_code)
            if len(statuses) > 1:
                self.send_response(answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)

    with HTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever).start()
        yield f"http://127.0.0.1:{relay.server_port}", statuses
        relay.shutdown()


def test_a_lost_answer_queues_one_job(client, lossy_url):
    url, statuses = lossy_url
    job = throng.Client(url).submit(quick_job("once"))

    assert statuses == [201, 200]
    assert [listed.id for listed in client.jobs() if listed.info["name"] == "once"] == [job.id]


def test_a_key_names_one_spec(client):
    key = "Zoë's night run "
    assert client.submit(quick_job(), key=key).id == client.submit(quick_job(), key=key).id
    with pytest.raises(throng.ApiError) as refused:
        client.submit(quick_job("another"), key=key)
    assert refused.value.status == 409


def test_a_request_outlasts_a_restart(daemon, client):
    job = client.submit(quick_job())
    daemon.stop(signal.SIGKILL)
    restart = threading.Timer(0.3, daemon.start)
    restart.start()

    assert job.refresh().result().summary["converged"]
    restart.join()


def test_a_full_queue_is_waited_for(tmp_path):
    with Daemon(tmp_path, "--max-queued-jobs=1") as daemon, ThreadPoolExecutor() as pool:
        client = throng.Client(daemon.url)
        running = client.submit(endless_job())
        next(running.follow())
        client.submit(quick_job())

        with pytest.raises(throng.ApiError) as refused:
            throng.Client(daemon.url, retry_seconds=0.1).submit(quick_job())
        assert refused.value.status == 429

        patient = pool.submit(client.run, quick_job())
        with pytest.raises(TimeoutError):
            patient.result(timeout=0.3)
        running.cancel()
        assert patient.result().summary["converged"]


def test_an_address_that_never_answered_is_not_retried(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("it was retried"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(throng.Unreachable, match=address):
            throng.Client(address).devices()


def test_a_local_daemon_is_private_and_may_keep_its_jobs(tmp_path, monkeypatch):
    with throng.local(binary=BINARY, data=tmp_path) as client:
        job_id = client.run(quick_job()).job_id
        with pytest.raises(throng.ApiError) as refused:
            throng.Client(client.url).job(job_id)
        assert refused.value.status == 401

        monkeypatch.setenv("THRONG_URL", client.url)
        monkeypatch.setenv("THRONG_TOKEN", client.dashboard_url.split("token=")[1])
        assert throng.Client().devices()["id"].tolist() == client.devices()["id"].tolist()

    with pytest.raises(ProcessLookupError):
        os.kill(client.pid, 0)
    with throng.local(binary=BINARY, data=tmp_path) as client:
        assert client.job(job_id).state == "succeeded"


def test_a_local_daemon_that_cannot_start_says_why(daemon):
    with pytest.raises(throng.Unreachable, match=str(daemon.data)):
        throng.local(binary=BINARY, data=daemon.data)
    with pytest.raises(throng.Unreachable, match="THRONG_BINARY"):
        throng.local(binary="no-such-throng")


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def test_a_local_daemon_ends_with_a_killed_kernel(tmp_path):
    script = (
        "import os, throng; client = throng.local(); print(client.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    variables = {"PYTHONPATH": ROOT / "clients/python", "THRONG_BINARY": BINARY, "TMPDIR": tmp_path}
    kernel = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | variables, stdout=subprocess.PIPE
    )
    deadline = time.monotonic() + 60

    while is_running(int(kernel.stdout)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
