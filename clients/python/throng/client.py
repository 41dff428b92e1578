"""The way in: submitting to a daemon, and finding what it holds."""

import itertools
import json
import os
import re
import ssl
import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import httpx
import pandas as pd

from .connection import TIMEOUT, Connection, route
from .errors import SpecError
from .fields import as_pointers, job_of, reshape_frame, reshape_series, schemas_at
from .job import Job, list_jobs, tabulate
from .labels import Labels
from .result import Result
from .specs import FilePath, Spec, as_mapping, existing_file, frame_to_csv, to_plain
from .sweep import Sweep

AnyClient = TypeVar("AnyClient", bound="Client")
THIS_MACHINE = re.compile(r"(.+\.)?localhost\.?|127(\.\d+){1,3}|0\.0\.0\.0|::1?")


class Client:
    """A daemon at `url` (THRONG_URL, or http://127.0.0.1:8080), with `token` (THRONG_TOKEN) if it needs one.

    A request that meets a restart, a broken connection or a full queue is repeated for `retry_seconds`.
    `ca_file` (CURL_CA_BUNDLE) is the certificate to trust. Safe from several threads.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        ca_file: FilePath | None = None,
        retry_seconds: float = 60,
    ) -> None:
        url = url or os.environ.get("THRONG_URL") or "http://127.0.0.1:8080"
        token = (token or os.environ.get("THRONG_TOKEN") or "").strip()
        ca_file = ca_file or os.environ.get("CURL_CA_BUNDLE")
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            verify=ssl.create_default_context(cafile=ca_file or None),
            timeout=TIMEOUT,
            # A proxy named in the environment cannot reach this machine's own daemon.
            trust_env=not THIS_MACHINE.fullmatch(httpx.URL(self.url).host),
        )
        self._connection = Connection(http, retry_seconds)

    def __repr__(self) -> str:
        return f"<Client of {self.url}>"

    def __enter__(self: AnyClient) -> AnyClient:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def submit(self, spec: Spec, *, key: str | None = None) -> Job:
        """Queues a dict or a spec file. The same `key` again gives the same job, from any process."""
        return Job(self._connection, self._queue("jobs", as_mapping(spec), key))

    def run(self, spec: Spec, *, progress: bool | None = None) -> Result:
        """Submits and waits. An interrupt cancels the job, since the caller has no handle on it."""
        job = self.submit(spec)
        try:
            return job.result(progress=progress)
        except KeyboardInterrupt:
            job.cancel()
            raise

    def validate(self, spec: Spec) -> dict[str, Any]:
        """Gives `spec` with its defaults, `tables` and `estimate`, or raises SpecError. Queues nothing."""
        return dict(self._connection.post(route("validate"), self._encode(as_mapping(spec))))

    def submit_sweep(
        self,
        spec: Spec,
        vary: Mapping[str, Iterable[Any]] | None = None,
        *,
        cases: Mapping[str, Mapping[str, Any]] | None = None,
        name: str | None = None,
        key: str | None = None,
    ) -> Sweep:
        """Queues every case with every combination of `vary`. The spec may also be a whole sweep's.

        A field is a dotted name, such as "income.std", or a JSON pointer. `vary` and `cases` are added to
        a whole sweep's own, and replace those of the same name.
        """
        given = as_mapping(spec)
        sweep = dict(given) if "job" in given else {"job": given}
        if isinstance(vary, pd.DataFrame) or isinstance(cases, pd.DataFrame):
            raise SpecError('to run a job for each row of a DataFrame, give cases=frame.to_dict("index")')
        if vary:
            sweep["vary"] = {**sweep.get("vary", {}), **as_pointers(vary)}
        if cases:
            added = {case: as_pointers(changes) for case, changes in cases.items()}
            sweep["cases"] = {**sweep.get("cases", {}), **added}
        if name is not None:
            sweep["name"] = name
        return Sweep(self._connection, self._queue("sweeps", sweep, key))

    def upload(self, content: FilePath | pd.DataFrame) -> dict[str, str]:
        """Gives {"file": ID}, to be used in any number of specs."""
        if isinstance(content, pd.DataFrame):
            answer = self._connection.post(route("files"), frame_to_csv(content))
        else:
            answer = self._connection.post_file(route("files"), existing_file(Path(content), ""))
        return {"file": answer["id"]}

    def files(self) -> pd.DataFrame:
        """Uploads, newest first, each with the number of stored jobs that name it."""
        return pd.DataFrame(self._connection.pages("files", {}))

    def job(self, job_id: str) -> Job:
        """By its id, or any start of it that no other has."""
        return Job(self._connection, self._connection.get(route("jobs", job_id)))

    def jobs(
        self,
        *,
        state: str | None = None,
        kind: str | None = None,
        owner: str | None = None,
        search: str | None = None,
    ) -> Iterator[Job]:
        """Newest first, fetched a page at a time. `search` is part of a name, or the start of an id."""
        return list_jobs(self._connection, {"state": state, "kind": kind, "owner": owner, "search": search})

    def jobs_table(
        self,
        *,
        state: str | None = None,
        kind: str | None = None,
        owner: str | None = None,
        search: str | None = None,
        limit: int | None = None,
    ) -> pd.DataFrame:
        """A row for each of jobs(), or for the newest `limit`, indexed by id."""
        jobs = self.jobs(state=state, kind=kind, owner=owner, search=search)
        return tabulate(itertools.islice(jobs, limit))

    def sweep(self, sweep_id: str) -> Sweep:
        return Sweep(self._connection, self._connection.get(route("sweeps", sweep_id), {"limit": 0}))

    def sweeps(self) -> Iterator[Sweep]:
        """Newest first."""
        return (Sweep(self._connection, info) for info in self._connection.pages("sweeps", {}))

    def devices(self) -> pd.DataFrame:
        return pd.DataFrame(self._connection.get(route("devices"))["devices"])

    def kinds(self) -> dict[str, dict[str, Any]]:
        """Each kind's `description`, `schema`, `examples`, `plots` and `tables`, by its name."""
        return {kind["name"]: kind for kind in self._connection.get(route("kinds"))["kinds"]}

    def _encode(self, spec: Mapping[str, Any]) -> bytes:
        labels = Labels(job_of(spec).get("params"))

        def place(content: "Path | pd.DataFrame | pd.Series[Any]", pointer: str) -> Any:
            if isinstance(content, Path):
                return self.upload(content)
            schemas, root = schemas_at(spec, pointer, self._connection.kinds)
            if isinstance(content, pd.Series):
                return to_plain(reshape_series(content, schemas, labels, pointer), place, pointer)
            rows = reshape_frame(content, schemas, root, labels, pointer)
            return self.upload(content) if rows is None else to_plain(rows, place, pointer)

        return json.dumps(to_plain(spec, place), separators=(",", ":")).encode()

    def _queue(self, collection: str, spec: Mapping[str, Any], key: str | None) -> Any:
        return self._connection.post(route(collection), self._encode(spec), key or str(uuid.uuid4()))
