"""The service: one response for each request."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Sequence

from remit_core.pb.model_pb2 import FINISH_LENGTH, FINISH_REFUSED, Tool, ToolCall
from remit_core.pb.parser_pb2 import End, ParseRequest, ParseResponse, RenderRequest, RenderResponse
from remit_parser.calls import refuse, settle
from remit_parser.draft import Draft
from remit_parser.scanner import Scanner

_AFTER_INVENTED_RESULTS = (
    "It may rest on tool results that you wrote yourself. Never write results: make a call, "
    "and wait for its real result."
)


class Parser:
    async def parse(self, requests: AsyncIterator[ParseRequest]) -> AsyncGenerator[ParseResponse]:
        tools: Sequence[Tool] = ()
        scanner: Scanner | None = None  # A reply with no text never needs one.
        async for request in requests:
            if request.HasField("offer"):
                tools = request.offer.tools
            response, text, last = ParseResponse(), request.text, request.HasField("end")
            if text and not scanner:
                scanner = Scanner(has_tools=bool(tools))
            if scanner:
                scanner.feed(text, response.delta, last=last)
                response.invented_results = scanner.invented_results
            if last:
                response.calls.extend(_calls(request.end, scanner, tools))
                scanner = None
            yield response

    async def render(self, request: RenderRequest) -> RenderResponse:
        raise NotImplementedError


def _calls(end: End, scanner: Scanner | None, tools: Sequence[Tool]) -> list[ToolCall]:
    finish = end.finish
    drafts = [Draft(call.name, call.arguments) for call in end.calls]
    if drafts and finish in (FINISH_LENGTH, FINISH_REFUSED):
        drafts[-1].open_ended = True  # Even if it is valid: some servers close what was cut off.
    native = [settle(draft, tools, finish) for draft in drafts]
    if not scanner:
        return native
    drafts = scanner.drafts if scanner.drafts or native else scanner.stranded_calls()
    written = [settle(draft, tools, finish) for draft in drafts]
    if written and native:
        # Some servers report a call and leave its markup in the text too.
        seen = set(map(_identity, written))
        native = [call for call in native if _identity(call) not in seen]
    if scanner.invented_results:
        native = [refuse(call.name, _AFTER_INVENTED_RESULTS) for call in native]
    return written + native


def _identity(call: ToolCall) -> tuple[str, str, str]:
    return call.name, call.error, json.dumps(json.loads(call.arguments), sort_keys=True)
