"""Structured logs: one JSON object a line, with whatever a call passes in `extra`."""

import logging
from datetime import UTC, datetime

import orjson

from remit_core import tracing

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "color_message"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD},
        }
        if parent := tracing.traceparent():
            line["trace_id"] = parent.split("-")[1]
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(line, default=str).decode()


def send_to(handler: logging.Handler, level: str) -> None:
    """`level` is for Remit's own records. Libraries are heard from warnings up."""
    threshold = logging.getLevelNamesMapping()[level.upper()]
    handler.setFormatter(JsonFormatter())
    handler.addFilter(lambda r: r.name.startswith("remit") or r.levelno >= logging.WARNING)
    logging.basicConfig(handlers=[handler], level=threshold, force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A full disk must not bury its own message in tracebacks.
