"""Finds the reply in what a program prints."""

import codecs
import math
import re
from collections.abc import Sequence
from typing import Any

import orjson

from remit_core.command_settings import Output, Place
from remit_core.pb.model_pb2 import Usage
from remit_router.model import Piece

_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens")
_BANNER = re.compile(r"(?:(?!\{|\[\s*\{).*\n)*+")  # The lines before a document.


class Reading:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished: list[str] = []
        self.usage: Usage | None = None
        self.error = ""  # One that the program has reported.
        self.done = not output.done
        self.has_text = output.format == "text"

    def feed(self, chunk: bytes) -> Piece:
        """An empty chunk is the last."""
        text = self._decoder.decode(chunk, final=not chunk)
        if self._output.format == "text":
            return Piece(text)
        self._unfinished.append(text)
        if self._output.format == "json":
            documents = [] if chunk else [_BANNER.sub("", "".join(self._unfinished), count=1)]
        elif chunk and "\n" not in text:
            documents = []
        else:
            documents = "".join(self._unfinished).split("\n")
            self._unfinished = [documents.pop()] if chunk else []
        pieces = [self._read(document) for document in documents]
        return Piece("".join(p.text for p in pieces), "".join(p.reasoning for p in pieces))

    def _read(self, document: str) -> Piece:
        try:
            event = orjson.loads(document)
        except orjson.JSONDecodeError:  # A banner, or a warning.
            return Piece()
        output = self._output
        self.error = self.error or _error(event, output.error)
        if self.error:
            return Piece()
        self.done = self.done or bool(_found(event, output.done))
        self._count(event)
        texts, thoughts = (_found(event, at, str) for at in (output.text, output.reasoning))
        self.has_text = self.has_text or bool(texts)
        return Piece("".join(texts), "".join(thoughts))

    def _count(self, event: Any) -> None:
        """Programs report running totals, so the latest holds."""
        for name in (*_COUNTS, "cost"):
            if numbers := _found(event, getattr(self._output, name), int, float):
                total = min(max(math.fsum(numbers), 0), 2**32 - 1)
                self.usage = self.usage or Usage()
                setattr(self.usage, name, int(total) if name in _COUNTS else total)


def _error(event: Any, places: Sequence[Place]) -> str:
    for place in places:
        said = [value for value in _found(event, [place]) if value]
        if said or (place.when and _applies(place, event)):
            return said[0] if said and isinstance(said[0], str) else _json(said or event)
    return ""


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


def _found(event: Any, places: Sequence[Place], *kinds: type) -> list[Any]:
    values = [v for place in places if _applies(place, event) for v in _at(event, place.at)]
    return [value for value in values if type(value) in kinds] if kinds else values


def _applies(place: Place, event: Any) -> bool:
    return all(wanted in _at(event, path) for path, wanted in place.when.items())


def _at(event: Any, path: str) -> list[Any]:
    values = [event]
    for step in path.split("."):
        values = [
            child for value in values for key, child in _children(value) if step in ("*", key)
        ]
    return [value for value in values if value is not None]


def _children(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, list):
        return [(str(index), child) for index, child in enumerate(value)]
    return list(value.items()) if isinstance(value, dict) else []
