"""A message's content blocks as a stream of events."""

import orjson

from remit_gateway.json_format import Json

_EMPTY = {
    "text": {"type": "text", "text": ""},
    "thinking": {"type": "thinking", "thinking": "", "signature": ""},
}


def event(fields: Json) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (fields["type"].encode(), orjson.dumps(fields))


class Blocks:
    """One block is open at a time, and they are numbered as the client meets them."""

    def __init__(self) -> None:
        self.has_signature = False
        self._index = -1
        # "text", "thinking", or the provider's number for a block that is only passed on.
        self._open: str | int | None = None
        self._cited: int | None = None

    def write(self, kind: str, words: str) -> bytes:
        return self._into(kind) + self._delta({"type": f"{kind}_delta", kind: words})

    def whole(self, block: Json, delta: Json | None = None) -> bytes:
        return self._start(block, "") + (self._delta(delta) if delta else b"") + self.stop()

    def relay(self, frame: Json) -> bytes:
        """Passes on a frame of a provider of this same format, which Remit has not read."""
        theirs, delta = frame.get("index"), frame.get("delta") or {}
        match frame.get("type"), delta.get("type"):
            case "content_block_start", _:
                # Calls in particular: only those that the router has checked may reach the client.
                if frame["content_block"]["type"] not in ("text", "thinking", "tool_use"):
                    self.has_signature |= frame["content_block"]["type"] == "redacted_thinking"
                    return self._start(frame["content_block"], theirs)
            case "content_block_delta", "signature_delta":
                self.has_signature = True
                return self._into("thinking") + self._delta(delta) + self.stop()
            case "content_block_delta", "citations_delta":
                before = b"" if self._cited == theirs else self.stop()
                self._cited = theirs
                return before + self._into("text") + self._delta(delta)
            case "content_block_delta", _ if theirs == self._open:
                return self._delta(delta)
            case "content_block_stop", _ if theirs in (self._open, self._cited):
                return self.stop()
        return b""

    def stop(self) -> bytes:
        if self._open is None:
            return b""
        self._open = None
        return event({"type": "content_block_stop", "index": self._index})

    def _into(self, kind: str) -> bytes:
        return b"" if self._open == kind else self._start(_EMPTY[kind], kind)

    def _start(self, block: Json, known_as: str | int | None) -> bytes:
        stop = self.stop()
        self._index, self._open = self._index + 1, known_as
        start = {"type": "content_block_start", "index": self._index, "content_block": block}
        return stop + event(start)

    def _delta(self, delta: Json) -> bytes:
        return event({"type": "content_block_delta", "index": self._index, "delta": delta})
