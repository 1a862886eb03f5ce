"""The format's version, which is kept in the metadata of the log's stream."""

from nats.js import JetStreamContext
from nats.js.api import StreamConfig
from nats.js.errors import NotFoundError

from remit_core.cluster.jetstream import explained
from remit_core.errors import Failed
from remit_core.ports import FORMAT_VERSION

METADATA = {"format": str(FORMAT_VERSION)}


class Version:
    def __init__(self, js: JetStreamContext, stream: str, config: StreamConfig) -> None:
        self._js = js
        self._stream = stream
        self._outdated = _outdated(config)

    @classmethod
    async def check(cls, js: JetStreamContext, stream: str, subject: str) -> "Version":
        """Makes the stream if there is none."""
        try:
            info = await js.stream_info(stream)
        except NotFoundError:
            info = await js.add_stream(name=stream, subjects=[subject], metadata=METADATA)
        return cls(js, stream, info.config)

    async def mark(self) -> None:
        """Before a write, which an older Remit might not understand."""
        if self._outdated:
            with explained():
                config = (await self._js.stream_info(self._stream)).config
                if _outdated(config):
                    await self._js.update_stream(config, metadata=METADATA)
            self._outdated = False


def _outdated(config: StreamConfig) -> bool:
    found = int((config.metadata or {})["format"])
    if found > FORMAT_VERSION:
        raise Failed("The log in NATS was written by a newer Remit. Upgrade to open it.")
    return found < FORMAT_VERSION
