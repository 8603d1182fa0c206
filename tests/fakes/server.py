"""The base of every HTTP fake: a threaded server on a free loopback port."""

import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Response:
    body: dict[str, Any] | list[Any] | str | bytes | Iterable[bytes] = b""
    """A dict or list is sent as JSON. A generator is sent piece by piece."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class FakeServer:
    """Override `respond` and use as a context manager. An exception in `respond` is raised again on leaving it."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.lock = threading.RLock()
        self.stopping = threading.Event()
        """Wait on this instead of sleeping, so that a slow fake does not hold up the end of a test."""
        self._errors: list[Exception] = []
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def respond(self, request: Request) -> Response | None:
        """Runs in the request's own thread. None drops the connection without an answer."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def _handle(self, request: Request) -> Response | None:
        self.requests.append(request)
        try:
            return self.respond(request)
        except Exception as error:
            self._errors.append(error)
            return Response(repr(error), 500)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, fake: FakeServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fake = fake


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def _serve(self) -> None:
        target = urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        # The client may give up or be killed at any moment.
        with suppress(ConnectionError):
            body = self.rfile.read(length)
            request = Request(self.command, target.path, dict(parse_qsl(target.query)), self.headers, body)
            if len(body) == length and (response := self.server.fake._handle(request)):
                self._send(response)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve  # noqa: N815

    def _send(self, response: Response) -> None:
        body, headers = response.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            headers["Content-Length"] = str(len(body))
            body = [body]
        self.send_response(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep test output quiet."""
