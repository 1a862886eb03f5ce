class Events:
    """Splits a stream of server-sent events into their data, however the network cuts it."""

    def __init__(self) -> None:
        self._unfinished: list[bytes] = []
        self._data: list[bytes] = []

    def feed(self, chunk: bytes) -> list[bytes]:
        self._unfinished.append(chunk)
        if b"\n" not in chunk:
            return []
        *lines, rest = b"".join(self._unfinished).split(b"\n")
        self._unfinished = [rest]
        events = []
        for line in lines:
            if line[:5] == b"data:":
                self._data.append(line[5:])
            elif line in (b"", b"\r"):
                if data := b"\n".join(self._data).strip():
                    events.append(data)
                self._data = []
        return events

    def flush(self) -> list[bytes]:
        """The last event, for a server that leaves out the blank line after it."""
        return self.feed(b"\n\n")
