"""Where the commands that talk to Kafka log to. An exception's own words may quote a document, so they are left out."""

import logging
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import orjson


class _Lines(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        places = (f"{frame.name} ({frame.filename}, line {frame.lineno})" for frame in traceback.extract_tb(trace))
        return f"{kind.__name__} in {' > '.join(places)}"


class _JsonLines(_Lines):
    def __init__(self, fields: Mapping[str, str]) -> None:
        super().__init__()
        self._fields = fields

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            **self._fields,
            "pid": record.process,
            "logger": record.name,
            "event": str(record.msg),
            "message": record.getMessage().encode(errors="replace").decode(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(entry).decode()


def log_to_stderr(level: int = logging.WARNING, json_fields: Mapping[str, str] | None = None) -> None:
    """With `json_fields`, each line is a JSON object that has them."""
    handler = logging.StreamHandler()
    plain = _Lines("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S")
    handler.setFormatter(plain if json_fields is None else _JsonLines(json_fields))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("framewire").setLevel(level)
    logging.getLogger("framewire_cli").setLevel(level)
    # The client's own log repeats itself many times a second, and can quote messages. What matters reaches ours.
    logging.getLogger("kafka").propagate = False
