"""The service: one response for each request."""

import json
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Hashable, Mapping
from itertools import chain

from remit_core.pb import parser_pb2
from remit_core.pb.model_pb2 import FINISH_COMPLETE, FINISH_LENGTH, FINISH_REFUSED, Reply, ToolCall
from remit_core.pb.parser_pb2 import (
    End,
    ParseReplyRequest,
    ParseReplyResponse,
    ParseRequest,
    ParseResponse,
    RenderRequest,
    RenderResponse,
)
from remit_parser.calls import settle
from remit_parser.coercers import Coercers
from remit_parser.draft import Draft
from remit_parser.offer import Offer
from remit_parser.scanner import Scanner

_AFTER_INVENTED_RESULTS = (
    "It may rest on tool results that you wrote yourself. Never write results: make a call, "
    "and wait for its real result."
)


_NO_OFFER = Offer(parser_pb2.Offer())


class Parser:
    def __init__(self, coercers: Mapping[str, str]) -> None:
        self._coercers = Coercers(coercers)

    async def parse(self, requests: AsyncIterator[ParseRequest]) -> AsyncGenerator[ParseResponse]:
        offer = _NO_OFFER
        scanner: Scanner | None = None  # A reply with only native calls never needs one.
        async for request in requests:
            if request.HasField("offer"):
                offer = Offer(request.offer)
            response, text, last = ParseResponse(), request.text, request.HasField("end")
            if reasoning := request.reasoning:
                scanner = scanner or Scanner(offer)
                scanner.overhear(reasoning)
            if text or (scanner and last):
                scanner = scanner or Scanner(offer)
                scanner.feed(text, response.delta, request.end if last else None)
            if scanner and scanner.invented_results:
                response.invented_results = True
            if last:
                response.calls.extend(_calls(request.end, scanner, offer, self._coercers))
                response.started_in_reasoning = bool(scanner and scanner.started_in_reasoning)
                scanner = None
            yield response

    async def parse_reply(self, request: ParseReplyRequest) -> ParseReplyResponse:
        whole = ParseRequest(
            offer=request.offer, text=request.text, reasoning=request.reasoning, end=request.end
        )
        whole.end.finish = request.end.finish or FINISH_COMPLETE

        async def only() -> AsyncIterator[ParseRequest]:
            yield whole

        [parsed] = [response async for response in self.parse(only())]
        reply = Reply(
            text=parsed.delta.text,
            reasoning=request.reasoning + parsed.delta.reasoning,
            calls=parsed.calls,
            finish=whole.end.finish,
            invented_results=parsed.invented_results,
        )
        return ParseReplyResponse(reply=reply)

    async def render(self, request: RenderRequest) -> RenderResponse:
        from remit_parser.rendering import describe, in_words  # Few servers need it.

        messages = in_words(request.messages, request.dialect)
        return RenderResponse(description=describe(request.tools), messages=messages)


def _calls(end: End, scanner: Scanner | None, offer: Offer, coercers: Coercers) -> list[ToolCall]:
    drafts = [Draft(call.name, call.arguments, problem=call.error) for call in end.calls]
    if drafts and end.finish in (FINISH_LENGTH, FINISH_REFUSED):
        drafts[-1].open_ended = True  # Even if it is valid: some servers close what was cut off.
    native = [settle(draft, offer, end, coercers) for draft in drafts]
    if not scanner:
        return native
    drafts = scanner.calls.drafts if scanner.calls.drafts or native else scanner.stranded_calls()
    written = [settle(draft, offer, end, coercers) for draft in drafts]
    # Some servers report a call and leave its markup in the text too, and may read it otherwise.
    unpaired = list(range(len(written)))
    native = _pair(written, unpaired, native, _identity)
    if scanner.invented_results:
        doubted = [Draft(c.name, c.arguments, problem=_AFTER_INVENTED_RESULTS) for c in native]
        return written + [settle(draft, offer, end, coercers) for draft in doubted]
    native = _pair(written, unpaired, native, lambda call: call.name)
    return written + native


def _pair(
    written: list[ToolCall],
    unpaired: list[int],
    native: list[ToolCall],
    key: Callable[[ToolCall], Hashable],
) -> list[ToolCall]:
    """Puts native calls in the places of the written ones with their keys. Gives those left."""
    if not (unpaired and native):
        return native
    places: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place in reversed(unpaired):
        places[key(written[place])].append(place)
    left = []
    for call in native:
        if not (free := places[key(call)]):
            left.append(call)
        elif written[place := free.pop()].error or not call.error:
            written[place] = call
    unpaired[:] = sorted(chain(*places.values()))
    return left


def _identity(call: ToolCall) -> tuple[str, str, str]:
    return call.name, call.error, json.dumps(json.loads(call.arguments), sort_keys=True)
