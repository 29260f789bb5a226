"""Serves /metrics, /live and /ready from a thread, and /targets for a process that has children."""

import socket
import threading
from collections.abc import Iterable, Sequence
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from prometheus_client import make_wsgi_app

from framewire.errors import FramewireError
from framewire.monitoring.metrics import ProcessMetrics

_WAKE_SECONDS = 3600  # the server needs no polling: it ends with the process


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: object) -> None:
        """Probes come every few seconds."""


class Endpoints(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def __init__(self, host: str, port: int, metrics: ProcessMetrics, target_ports: Sequence[int] = ()) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise FramewireError(f"cannot serve metrics on port {port} of {host}: {error.strerror}") from None
        self._checks = {"/live": metrics.health.is_live, "/ready": metrics.health.is_ready}
        self._metrics_page = make_wsgi_app(metrics)
        self._target_ports = target_ports
        self.set_app(self._answer)

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=[_WAKE_SECONDS], daemon=True).start()

    def handle_error(self, *_: object) -> None:
        """A client that hangs up or falls silent is no reason for a traceback in the log."""

    def _answer(self, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path, kind = request["PATH_INFO"], "text/plain"
        if path == "/metrics":
            page: Iterable[bytes] = self._metrics_page(request, start)
            return page
        if path in self._checks:
            status, body = ("200 OK", b"yes\n") if self._checks[path]() else ("503 Service Unavailable", b"no\n")
        elif path == "/targets":
            # Prometheus's HTTP discovery. Our children are on the host by which it has reached us.
            host = request.get("HTTP_HOST", "").rsplit(":", 1)[0]
            targets = [f"{host}:{port}" for port in (self.server_port, *self._target_ports)]
            status, body, kind = "200 OK", orjson.dumps([{"targets": targets}]), "application/json"
        else:
            status, body = "404 Not Found", b"Try /metrics, /live, /ready or /targets.\n"
        start(status, [("Content-Type", kind), ("Content-Length", str(len(body)))])
        return [body]
