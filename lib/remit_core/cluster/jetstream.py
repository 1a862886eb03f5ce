"""Connecting to NATS, naming things in it, and making sense of its errors."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import lru_cache
from urllib.parse import unquote

import nats.errors
from nats.aio.client import Client
from nats.js.errors import APIError, KeyWrongLastSequenceError

from remit_core.errors import Conflict, Failed, StorageFull, Unavailable

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
WRONG_LAST_SEQUENCE = 10071
NO_SPACE = re.compile("no space left|insufficient (storage )?resources|maximum bytes|quota")


def escape(name: str) -> str:
    """Any text as one token of a subject or a key, with no wildcard or separator in it."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda m: "=" + m[0].encode().hex("="), name)


@lru_cache(1024)
def unescape(token: str) -> str:
    return unquote(token.replace("=", "%"))


@asynccontextmanager
async def connection(url: str) -> AsyncIterator[Client]:
    async def report(error: Exception) -> None:
        log.log(logging.WARNING if client.is_reconnecting else logging.DEBUG, "NATS: %s", error)

    client = Client()
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            # With no pending buffer, a publish that has timed out is not sent on reconnecting.
            await client.connect(
                url,
                report,
                max_reconnect_attempts=-1,
                reconnect_time_wait=0.25,  # type: ignore[arg-type]
                pending_size=0,
            )
    except (nats.errors.Error, OSError):
        raise Failed(
            f"Cannot connect to NATS at {url.rpartition('@')[2]}. Start nats-server with "
            "JetStream, correct bus.nats in remit.toml, or remove [bus] to run as one process."
        ) from None
    try:
        version = client.connected_server_version
        if (version.major or 0, version.minor or 0) < (2, 10):
            raise Failed("This nats-server cannot sync each write to disk. Use 2.10 or later.")
        yield client
    finally:
        with suppress(nats.errors.Error, OSError):
            await client.close()


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except APIError as error:
        if isinstance(error, KeyWrongLastSequenceError) or error.err_code == WRONG_LAST_SEQUENCE:
            raise Conflict("Another writer came first.") from None
        if NO_SPACE.search(error.description or ""):
            raise StorageFull.at("JetStream's store") from None
        reason = error.description or "it is switched off, or has run out of disk space"
        raise Unavailable(f"JetStream refused: {reason}. See nats-server's log.") from None
    except (nats.errors.Error, TimeoutError):
        raise Unavailable("NATS did not answer. Check that it runs, and has disk space.") from None
