"""The log, for people or as JSON. Whatever a message holds, it cannot pass for another record."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct


class LogSettings(Struct, frozen=True, kw_only=True):
    level: Literal["debug", "info", "warning", "error"] = "info"
    """The least that is logged."""
    format: Literal["text", "json"] = "text"
    """`json` writes one object a line."""


class Readable(logging.Formatter):
    """Only a record's first line starts at the margin."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")

    def format(self, record: logging.LogRecord) -> str:
        return "\n  | ".join(map(_printable, super().format(record).split("\n")))


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps(fields)


def start_logging(settings: LogSettings) -> None:
    """Logs to standard error, unless the program has set logging up itself."""
    handler = logging.StreamHandler()
    handler.setFormatter(Json() if settings.format == "json" else Readable())
    level = logging.getLevelNamesMapping()[settings.level.upper()]
    logging.basicConfig(level=max(level, logging.INFO), handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("rumpus").setLevel(level)
    # Below warnings these quote URLs, which may hold tokens.
    for library in ("uvicorn", "httpx"):
        logging.getLogger(library).setLevel(max(level, logging.WARNING))


def _printable(line: str) -> str:
    """Spells out what a terminal would obey: carriage returns, escapes, and changes of direction."""
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
