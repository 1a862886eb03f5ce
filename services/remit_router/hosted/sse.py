class Events:
    """Splits a stream of server-sent events into their data, however the network cuts it."""

    def __init__(self) -> None:
        self._partial: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        events = []
        for part in chunk.splitlines(keepends=True):
            self._partial.append(part)
            if not part.endswith((b"\n", b"\r")):
                break
            line = b"".join(self._partial).strip()
            self._partial.clear()
            if line.startswith(b"data:"):
                self._data.append(line[5:].lstrip())
            elif not line:
                if data := b"\n".join(self._data):
                    events.append(data)
                self._data.clear()
        return events

    def flush(self) -> list[bytes]:
        """The last event, for a server that leaves out the blank line after it."""
        self._after_cr = False
        return self.feed(b"\n\n")
