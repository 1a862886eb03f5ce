"""Single requests to a provider. Whatever goes wrong is raised as a `Failure`."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from functools import lru_cache
from typing import Any, cast

import httpx
import orjson

from remit_core.pb.model_pb2 import FINISH_COMPLETE, Notice
from remit_router.hosted.account import Access, Account
from remit_router.hosted.draft import Draft, Json
from remit_router.hosted.failures import NETWORK_ERRORS, Cause, Failure
from remit_router.hosted.framing import Events, Lines
from remit_router.model import CHUNK_BYTES, MAX_CALLS, Chunks, Piece

CONNECT_SECONDS = 10
LISTING_SECONDS = 10
MAX_BYTES = 128 * 2**20  # Of one answer.
# Calls are measured once a stream is longer than the first, each time it has grown by the second.
UNMEASURED_BYTES, PROGRESS_STEP = 2048, 1.1
_HEADERS = {
    "content-type": "application/json",
    "accept-encoding": "identity",
    "user-agent": "remit",
}
# What comes of reading JSON that has some other shape than the wire's.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, OverflowError)


class Endpoint:
    """A provider's API, with one key. Paths go after the base path, and may start with "/.."."""

    def __init__(
        self,
        account: Account,
        access: Access,
        transport: httpx.AsyncBaseTransport,
        base_path: str,
        headers: Mapping[str, str],
    ) -> None:
        self.account = account
        self.access = access
        self._transport = transport
        self._base = str(account.url.copy_with(path=base_path, query=None, fragment=None))
        self._headers = {**_HEADERS, **headers, **dict(access.headers)}
        self._url = lru_cache(64)(self._url_of)

    async def get(self, path: str) -> Any:
        return await self._ask("GET", path, LISTING_SECONDS, ())

    async def post(self, path: str, fields: Json) -> Any:
        return await self._ask("POST", path, self.account.timeout, (orjson.dumps(fields),))

    async def reply(
        self, path: str, body: Chunks, draft: Draft, headers: Mapping[str, str]
    ) -> AsyncGenerator[Piece | Notice]:
        """As a rule, one piece for each read from the network."""
        with reading():
            try:
                response = await self._send("POST", path, self.account.timeout, body, headers)
            except Failure as failure:
                if not draft.recovers(failure.report):
                    raise
            else:
                media_type = response.headers.get("content-type", "")
                async with aclosing(response):
                    if media_type.startswith("application/json"):
                        _read(await _body(response), draft)
                    else:
                        frames = Lines() if "ndjson" in media_type else Events()
                        async with aclosing(_stream(response, frames, draft)) as pieces:
                            async for piece in pieces:
                                yield piece
                if not draft.finish:
                    is_stream = "event-stream" in media_type or "ndjson" in media_type
                    raise Failure(Cause.DROPPED if is_stream else Cause.NOT_AN_API)
            last = draft.take_last()
        for notice in draft.notices:
            yield notice
        for piece in last:
            yield piece

    async def _ask(self, method: str, path: str, silence: float, body: Chunks) -> Any:
        with reading():
            async with aclosing(await self._send(method, path, silence, body, {})) as response:
                answer = orjson.loads(await _body(response))
            if isinstance(answer, dict) and answer.get("error"):
                raise Failure.of_report(answer)
            return answer

    async def _send(
        self, method: str, path: str, silence: float, body: Chunks, more: Mapping[str, str]
    ) -> httpx.Response:
        headers = {**more, **self._headers}
        size = sum(map(len, body))
        if streamed := size > 2 * CHUNK_BYTES:
            headers["content-length"] = str(size)
        request = httpx.Request(
            method,
            self._url(path),
            headers=headers,
            content=_one_by_one(body) if streamed else b"".join(body),
            extensions={"timeout": {"connect": CONNECT_SECONDS, "read": silence}},
        )
        response = await self._transport.handle_async_request(request)
        if not response.is_success:
            async with aclosing(response):
                raise Failure.of_response(response, await _body(response))
        return response

    def _url_of(self, path: str) -> httpx.URL:
        url = httpx.URL(self._base.rstrip("/") + path)
        params = self.account.url.params
        return url.copy_merge_params(params) if params else url


@contextmanager
def reading() -> Iterator[None]:
    """Around anything that talks to a provider, or picks its answer apart."""
    try:
        yield
    except NETWORK_ERRORS as error:
        raise Failure.of_network(error) from None
    except MISSHAPEN:
        raise Failure(Cause.NOT_AN_API) from None


def _chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    """Past httpx's decoders, which cost time on every read and have nothing to decode."""
    return aiter(cast(httpx.AsyncByteStream, response.stream))


async def _one_by_one(chunks: Chunks) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk


async def _body(response: httpx.Response) -> bytes:
    chunks, size = [], 0
    compressed = "content-encoding" in response.headers
    async for chunk in response.aiter_bytes() if compressed else _chunks(response):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_BYTES:
            raise Failure(Cause.ENDLESS)
    return b"".join(chunks)


async def _stream(response: httpx.Response, frames: Lines, draft: Draft) -> AsyncGenerator[Piece]:
    chunks, size, told_at = _chunks(response), 0, UNMEASURED_BYTES
    async for chunk in chunks:
        for data in frames.feed(chunk):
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
        if (size := size + len(chunk)) > MAX_BYTES:
            raise Failure(Cause.ENDLESS)
        for piece in draft.take():
            yield piece
        if draft.calls and size > told_at * PROGRESS_STEP:
            told_at = size
            yield Piece(call_characters=sum(len(a) for call in draft.calls for a in call.arguments))
    try:
        for data in frames.flush():
            _read(data, draft)
    except orjson.JSONDecodeError:
        raise Failure(Cause.DROPPED) from None


def _read(data: bytes, draft: Draft) -> None:
    if data == b"[DONE]":
        draft.close()
        return
    frame = orjson.loads(data)
    if not (frame.get("error") or frame.get("object") == "error"):
        draft.read(frame)
    elif not draft.recovers(frame):
        raise Failure.of_report(frame)
