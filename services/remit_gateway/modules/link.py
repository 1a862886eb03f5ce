"""One attached module as a tool provider: each request goes down the module's stream."""

import asyncio
import itertools
import re
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator

from remit_core import images
from remit_core.errors import Denied, Invalid, Unavailable
from remit_core.grants import GrantChecker
from remit_core.pb import tools_pb2 as pb
from remit_core.pb.events_pb2 import Injection
from remit_core.pb.model_pb2 import EFFECT_HARMLESS, EFFECT_UNSPECIFIED, OUTCOME_FAILED
from remit_core.pb.modules_pb2 import AttachRequest, AttachResponse, Hello
from remit_core.tool_names import BUILTIN, replayable

RESERVED = (BUILTIN, "remit", "api")
LONGEST_NAME = 32
BRIEFING_SECONDS = 2
BRIEFING_BYTES = 100_000
RESULT_BYTES = 4_000_000


class Link:
    def __init__(self, hello: Hello, grants: GrantChecker) -> None:
        _check(hello)
        self.name = hello.name
        self.instance = grants.instance
        self._briefs = hello.briefs
        self._tools = hello.tools
        for tool in self._tools:
            tool.origin = self.name
            tool.effect = EFFECT_HARMLESS if tool.effect == EFFECT_HARMLESS else EFFECT_UNSPECIFIED
        self._grants = grants
        self._numbers = itertools.count(1)
        self._outbox: asyncio.Queue[AttachResponse | None] = asyncio.Queue()
        self._awaited: dict[int, asyncio.Future[AttachRequest]] = {}
        self._closed = False

    async def describe(self, request: pb.DescribeRequest) -> pb.DescribeResponse:
        described = pb.DescribeResponse(instance=self.instance, tools=self._tools)
        if self._briefs and request.HasField("caller"):
            try:
                described.briefing.injections.extend(await self._injections(request.caller))
            except (Denied, Invalid, Unavailable) as error:
                described.briefing.problems.append(
                    f'The module "{self.name}" gave no context. {error}'
                )
        return described

    async def preview(self, request: pb.PreviewRequest) -> pb.PreviewResponse:
        return pb.PreviewResponse()

    async def invoke(self, request: pb.InvokeRequest) -> pb.InvokeResponse:
        await self._grants.spend(request.grant, request.call)
        result = (await self._ask(AttachResponse(call=request.call))).result
        try:
            return _checked(result)
        except Invalid as error:
            text = f"The tool ran, but its result cannot be shown. {error}"
            return pb.InvokeResponse(outcome=OUTCOME_FAILED, text=text)

    async def questions(self) -> AsyncGenerator[AttachResponse]:
        while question := await self._outbox.get():
            yield question

    async def take_answers(self, answers: AsyncIterator[AttachRequest]) -> None:
        try:
            async for answer in answers:
                if (awaited := self._awaited.get(answer.number)) and not awaited.done():
                    awaited.set_result(answer)
        finally:
            self.close()

    def close(self) -> None:
        self._closed = True
        self._outbox.put_nowait(None)
        for awaited in self._awaited.values():
            if not awaited.done():
                awaited.set_exception(Unavailable(f'The module "{self.name}" was lost.'))

    async def _injections(self, caller: pb.Caller) -> list[Injection]:
        try:
            async with asyncio.timeout(BRIEFING_SECONDS):
                answer = await self._ask(AttachResponse(brief=caller))
        except TimeoutError:
            raise Unavailable(f"It took over {BRIEFING_SECONDS} seconds.") from None
        if answer.problem:
            raise Invalid(answer.problem)
        if answer.briefing.ByteSize() > BRIEFING_BYTES:
            raise Invalid(f"It is over the limit of {BRIEFING_BYTES // 1000} kB.")
        given = answer.briefing.injections
        return [Injection(source=self.name, topic=one.topic, text=one.text) for one in given]

    async def _ask(self, question: AttachResponse) -> AttachRequest:
        if self._closed:
            raise Denied(f'The module "{self.name}" has left.')
        number = question.number = next(self._numbers)
        awaited = self._awaited[number] = asyncio.Future[AttachRequest]()
        self._outbox.put_nowait(question)
        try:
            return await awaited
        except asyncio.CancelledError:
            self._outbox.put_nowait(AttachResponse(cancel=True, number=number))
            raise
        finally:
            del self._awaited[number]


def _check(hello: Hello) -> None:
    name = hello.name
    if len(name) > LONGEST_NAME or not re.fullmatch(r"[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*", name):
        raise Invalid(
            f'"{name[:100]}" cannot name a module. Use up to {LONGEST_NAME} letters and digits, '
            'with "-" or a single "_" between words.'
        )
    if name.lower() in RESERVED:
        raise Invalid(f'The name "{name}" is Remit\'s own. Give the module another.')
    for tool, uses in Counter(tool.name for tool in hello.tools).items():
        if tool != replayable(tool):
            raise Invalid(f'"{tool}" cannot name a tool. Use up to 64 of A-Z, a-z, 0-9, _ and -.')
        if uses > 1:
            raise Invalid(f'The module "{name}" has {uses} tools named "{tool}". Rename one.')


def _checked(result: pb.InvokeResponse) -> pb.InvokeResponse:
    if len(result.text.encode()) > RESULT_BYTES:
        raise Invalid(f"Its text is over the limit of {RESULT_BYTES // 10**6} MB.")
    return pb.InvokeResponse(
        outcome=result.outcome or OUTCOME_FAILED,
        text=result.text,
        images=[images.image(image.data) for image in result.images],
    )
