"""The service: one response for each request."""

import re
from collections.abc import AsyncGenerator, AsyncIterator

import orjson

from remit_core.pb.model_pb2 import Delta, ToolCall
from remit_core.pb.parser_pb2 import ParseRequest, ParseResponse


class Parser:
    async def parse(self, requests: AsyncIterator[ParseRequest]) -> AsyncGenerator[ParseResponse]:
        async for request in requests:
            yield ParseResponse(
                delta=Delta(text=request.text), calls=map(_check, request.end.calls)
            )


def _check(call: ToolCall) -> ToolCall:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    arguments = call.arguments or "{}"
    try:
        if isinstance(orjson.loads(arguments), dict):
            return ToolCall(name=name, arguments=arguments)
    except orjson.JSONDecodeError:
        pass
    return ToolCall(name=name, arguments="{}", error="The arguments must be one JSON object.")
