"""Requests to one daemon, repeated when that may help.

Every request is safe to repeat: an upload is named by its hash, and a submission carries an idempotency key.
"""

import os
import string
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from .errors import ApiError, Fault, SpecError, ThrongError, Unreachable

Answer = TypeVar("Answer")
Query = Mapping[str, str | float | None]

PASSING_STATUSES = {429, 502, 503, 504}
PASSING_FAILURES = (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError)
FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 2.0

# The daemon may take two minutes to check a spec's tables.
TIMEOUT = httpx.Timeout(300, connect=10)


def route(*parts: str) -> str:
    return "/v1/" + "/".join(quote(part, safe="") for part in parts)


def refusal(response: httpx.Response) -> ThrongError:
    status = response.status_code
    if response.headers.get("Content-Type") != "application/problem+json":
        return ApiError(f"{response.url} answered {status} {response.reason_phrase}", status)

    faults = [Fault.from_json(fault) for fault in response.json()["errors"]]
    is_about_spec = status == 422 and response.request.method == "POST"
    return SpecError(faults) if is_about_spec else ApiError(faults, status)


class Connection:
    def __init__(self, http: httpx.Client, retry_seconds: float) -> None:
        self._http = http
        self._retry_seconds = retry_seconds
        self._has_answered = False
        self.sign_in_url: str | None = None

    @cached_property
    def kinds(self) -> dict[str, dict[str, Any]]:
        """As the daemon described them when it was first asked."""
        return {kind["name"]: kind for kind in self.get(route("kinds"))["kinds"]}

    def page_url(self, page: str) -> str:
        """Of the dashboard. It signs in only to a private daemon, whose token nobody could type."""
        if self.sign_in_url:
            return f"{self.sign_in_url}&next={page}"
        return f"{str(self._http.base_url).rstrip('/')}/#/{page}"

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, query: Query | None = None) -> Any:
        return self._persist(lambda: self._send("GET", path, query).json())

    def pages(self, name: str, filters: Query) -> Iterator[Any]:
        """The items of a list such as "jobs", through all its pages."""
        cursor = None
        while True:
            page = self.get(route(name), {**filters, "cursor": cursor})
            yield from page[name]
            cursor = page["next"]
            if cursor is None:
                return

    def post(self, path: str, body: bytes = b"", key: str | None = None) -> Any:
        headers = {"Idempotency-Key": quote(key, safe=string.punctuation)} if key is not None else {}
        return self._persist(lambda: self._send("POST", path, content=body, headers=headers).json())

    def post_file(self, path: str, source: Path) -> Any:
        def attempt() -> Any:
            with source.open("rb") as content:
                return self._send("POST", path, content=content).json()

        return self._persist(attempt)

    def delete(self, path: str) -> None:
        """What is gone already counts as deleted, since the first answer may have been lost."""
        try:
            self._persist(lambda: self._send("DELETE", path))
        except ApiError as error:
            if error.status != 404:
                raise

    def download(self, path: str, target: Path, query: Query | None = None) -> Path:
        """Streams into the target, which appears whole or not at all."""
        partial = target.with_name(target.name + ".part")

        def attempt() -> None:
            with self._http.stream("GET", path, params=given(query)) as response, partial.open("wb") as file:
                self._check(response)
                file.writelines(response.iter_bytes())

        try:
            self._persist(attempt)
            os.replace(partial, target)
        finally:
            partial.unlink(missing_ok=True)
        return target

    def _send(self, method: str, path: str, query: Query | None = None, **parts: Any) -> httpx.Response:
        response = self._http.request(method, path, params=given(query), **parts)
        self._check(response)
        return response

    def _check(self, response: httpx.Response) -> None:
        self._has_answered = True
        if not response.is_success:
            response.read()
            raise refusal(response)

    def _may_pass(self, failure: Exception) -> bool:
        if isinstance(failure, ApiError):
            return failure.status in PASSING_STATUSES
        # An address that has never answered is more likely mistyped than restarting.
        if isinstance(failure, httpx.ConnectError | httpx.ConnectTimeout):
            return self._has_answered
        return isinstance(failure, PASSING_FAILURES)

    def _persist(self, attempt: Callable[[], Answer]) -> Answer:
        waited = 0.0
        pause = FIRST_PAUSE_SECONDS
        while True:
            try:
                return attempt()
            except (ApiError, httpx.TransportError) as failure:
                if waited >= self._retry_seconds or not self._may_pass(failure):
                    if isinstance(failure, ApiError):
                        raise
                    raise Unreachable(f"no answer from Throng at {self._http.base_url}: {failure}") from None
            time.sleep(pause)
            waited += pause
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def given(query: Query | None) -> dict[str, str | float]:
    return {name: value for name, value in (query or {}).items() if value is not None}
