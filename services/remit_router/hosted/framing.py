"""Splits a stream into its frames, however the network cuts it."""


class Lines:
    """One frame a line: NDJSON."""

    def __init__(self) -> None:
        self._unfinished: list[bytes] = []

    def feed(self, chunk: bytes) -> list[bytes]:
        self._unfinished.append(chunk)
        if b"\n" not in chunk:
            return []
        *lines, rest = b"".join(self._unfinished).split(b"\n")
        self._unfinished = [rest]
        return self._frames(lines)

    def flush(self) -> list[bytes]:
        """The last frame, for a server that leaves out what should end it."""
        return self.feed(b"\n\n")

    def _frames(self, lines: list[bytes]) -> list[bytes]:
        return [line for line in lines if line.strip()]


class Events(Lines):
    """The data of server-sent events."""

    def __init__(self) -> None:
        super().__init__()
        self._data: list[bytes] = []

    def _frames(self, lines: list[bytes]) -> list[bytes]:
        events = []
        for line in lines:
            if line[:5] == b"data:":
                self._data.append(line[5:])
            elif line in (b"", b"\r"):
                if data := b"\n".join(self._data).strip():
                    events.append(data)
                self._data = []
        return events
