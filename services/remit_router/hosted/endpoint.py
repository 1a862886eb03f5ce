"""Single requests to a provider. Whatever goes wrong is raised as a `Failure`."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import lru_cache
from typing import cast

import httpx
import orjson

from remit_core.pb.model_pb2 import FINISH_COMPLETE
from remit_router.hosted.account import Account
from remit_router.hosted.failures import NETWORK_ERRORS, Cause, Failure
from remit_router.hosted.sse import Events
from remit_router.hosted.transport import transport_to
from remit_router.hosted.wire import Draft, Wire
from remit_router.model import CHUNK_BYTES, MAX_CALLS, Chunks, Piece

CONNECT_SECONDS = 10
LISTING_SECONDS = 10
MAX_STREAM_BYTES = 128 * 2**20
MAX_BODY_BYTES = 16 * 2**20
_HEADERS = {
    "content-type": "application/json",
    "accept-encoding": "identity",
    "user-agent": "remit",
}
# What comes of reading JSON that has some other shape than the wire's.
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError)


class Endpoint:
    def __init__(self, account: Account, wire: Wire) -> None:
        self._wire = wire
        self._timeout = account.timeout
        self._transport = transport_to(account.url)
        self._chat_url = self._url(account.url, wire.chat_path)
        self._models_url = self._url(account.url, wire.models_path)
        self._headers = lru_cache(1)(lambda key: httpx.Headers(_HEADERS | wire.headers(key)))

    async def models(self, key: str) -> list[str]:
        async with self._request("GET", self._models_url, key, LISTING_SECONDS) as response:
            listed = orjson.loads(await _body(response))
            rows = listed if isinstance(listed, list) else listed["data"] or []
            return [str(row["id"]) for row in rows]

    async def takes_requests(self, key: str) -> bool:
        """Sends an empty one, which an API rejects for free and any other server cannot place."""
        try:
            async with self._request("POST", self._chat_url, key, LISTING_SECONDS, (b"{}",)):
                return False
        except Failure as failure:
            return failure.cause is Cause.REJECTED

    async def reply(self, key: str, body: Chunks, draft: Draft) -> AsyncGenerator[Piece]:
        """At most one piece for each read from the network."""
        async with self._request("POST", self._chat_url, key, self._timeout, body) as response:
            media_type = response.headers.get("content-type", "")
            if media_type.startswith("application/json"):
                _read(await _body(response), draft)
            else:
                async with aclosing(_stream(response, draft)) as pieces:
                    async for piece in pieces:
                        yield piece
            if not draft.finish:
                raise Failure(Cause.DROPPED if "event-stream" in media_type else Cause.NOT_AN_API)
            last = draft.take_last()
        yield last

    async def aclose(self) -> None:
        await self._transport.aclose()

    def _url(self, base: httpx.URL, path_and_query: str) -> httpx.URL:
        path, _, query = path_and_query.partition("?")
        url = base.copy_with(path=self._wire.base_path(base.path.rstrip("/")) + path)
        return url.copy_merge_params(query) if query else url

    @asynccontextmanager
    async def _request(
        self, method: str, url: httpx.URL, key: str, silence: float, body: Chunks = ()
    ) -> AsyncIterator[httpx.Response]:
        headers, size = self._headers(key), sum(map(len, body))
        if streamed := size > 2 * CHUNK_BYTES:
            headers = httpx.Headers({**headers, "content-length": str(size)})
        request = httpx.Request(
            method,
            url,
            headers=headers,
            content=_one_by_one(body) if streamed else b"".join(body),
            extensions={"timeout": {"connect": CONNECT_SECONDS, "read": silence}},
        )
        try:
            async with aclosing(await self._transport.handle_async_request(request)) as response:
                if not response.is_success:
                    raise Failure.of_response(response, await _body(response))
                yield response
        except NETWORK_ERRORS as error:
            raise Failure.of_network(error) from None
        except _MISSHAPEN:
            raise Failure(Cause.NOT_AN_API) from None


def _chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    """Past httpx's decoders, which cost time on every read and have nothing to decode."""
    return aiter(cast(httpx.AsyncByteStream, response.stream))


async def _one_by_one(chunks: Chunks) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk


async def _body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise Failure(Cause.ENDLESS)
    return bytes(body)


async def _stream(response: httpx.Response, draft: Draft) -> AsyncGenerator[Piece]:
    events, chunks, size = Events(), _chunks(response), 0
    async for chunk in chunks:
        for data in events.feed(chunk):
            _read(data, draft)
        if draft.closed:
            # The connection can be used again only if it is read to its end.
            with suppress(*NETWORK_ERRORS):
                async with asyncio.timeout(0.1):
                    await anext(chunks, None)
            return
        if len(draft.calls) > MAX_CALLS:  # They will all be refused, so pay for no more.
            draft.finish = FINISH_COMPLETE
            return
        if (size := size + len(chunk)) > MAX_STREAM_BYTES:
            raise Failure(Cause.ENDLESS)
        piece = draft.take()
        if piece.text or piece.reasoning:
            yield piece
    for data in events.flush():
        with suppress(orjson.JSONDecodeError):  # Cut off, which the missing finish will show.
            _read(data, draft)


def _read(data: bytes, draft: Draft) -> None:
    if data == b"[DONE]":
        draft.close()
        return
    frame = orjson.loads(data)
    if frame.get("error") or frame.get("object") == "error":
        raise Failure.of_report(frame)
    draft.read(frame)
