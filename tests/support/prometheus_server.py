"""A real Prometheus on loopback, and the dashboard's queries as Grafana would send them."""

import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import httpx

from support.kafka_broker import free_ports
from support.kafka_workers import wait_until
from support.programs import ROOT, program

_web = httpx.Client(trust_env=False, timeout=30)


def get(port, path, **parameters):
    """The answer, or None while nothing listens."""
    with suppress(httpx.ConnectError):
        return _web.get(f"http://127.0.0.1:{port}{path}", params=parameters)
    return None


def answers(port, path, status=200):
    return (answer := get(port, path)) is not None and answer.status_code == status


def free_port_run(count):
    """The first of `count` free ports in a row, below those that the system hands to clients."""
    for first in range(20_000 + free_ports(1)[0] % 10_000, 32_000, count):
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + count):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
    raise OSError(f"there are no {count} free ports in a row")


def dashboard_queries(prefix, window):
    """Each panel's title, and its queries."""
    board = json.loads((ROOT / "deploy/grafana/dashboards/framewire.json").read_text())
    return {
        panel["title"]: [one["expr"].replace("$prefix", prefix).replace("$window", window) for one in panel["targets"]]
        for panel in board["panels"]
        if panel["type"] != "row"
    }


class Prometheus:
    def __init__(self, port):
        self.port = port

    def ask(self, kind, **parameters):
        answer = get(self.port, f"/api/v1/{kind}", **parameters).json()
        assert answer["status"] == "success", answer
        return answer["data"]["result"]

    def values(self, query, label="stage"):
        return {one["metric"].get(label): float(one["value"][1]) for one in self.ask("query", query=query)}


@contextmanager
def prometheus(folder, **discovery):
    job = {"job_name": "framewire", "scrape_interval": "1s", **discovery}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    [port] = free_ports(1)
    command = [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=series", "--log.level=error"]
    with subprocess.Popen([*command, f"--web.listen-address=127.0.0.1:{port}"], cwd=folder) as process:
        try:
            wait_until(lambda: answers(port, "/-/ready"), "Prometheus")
            yield Prometheus(port)
        finally:
            process.kill()
