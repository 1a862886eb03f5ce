"""One turn, followed through restarts of whatever serves it."""

import asyncio
import time
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from remit.connection import RETRY_DELAYS, Api
from remit_core.errors import Unavailable
from remit_core.ids import check_id
from remit_core.pb import gateway_pb2 as pb
from remit_core.pb.gateway_pb2 import TurnResult, Update

if TYPE_CHECKING:
    from remit.client import Remit

Responses = AsyncGenerator[Any]  # Of RunResponse or of ResumeResponse.


@dataclass
class Turn:
    """Await it for its result, or iterate it for its updates. Doing either again, as after
    answering an approval, carries on from where it stopped.
    """

    remit: "Remit"
    conversation: str
    message_id: str = ""
    unsent: pb.RunRequest | None = None
    seen: int = 0

    def __post_init__(self) -> None:
        check_id(self.conversation)

    def __await__(self) -> Generator[object, None, TurnResult]:
        return self._result().__await__()

    def __aiter__(self) -> AsyncGenerator[Update]:
        return self.updates()

    async def text(self) -> AsyncGenerator[str]:
        """The replies' text as it is written. Await the turn afterwards to see how it ended."""
        gap = ""
        async with aclosing(self.updates()) as updates:
            async for update in updates:
                if update.delta.text:
                    yield gap + update.delta.text
                    gap = ""
                elif update.event.reply.text:
                    gap = "\n\n"

    async def updates(self, *, result_only: bool = False) -> AsyncGenerator[Update]:
        decided: set[str] = set()
        while True:
            async with aclosing(self._until_it_ends(result_only)) as updates:
                async for update in updates:
                    new = [one for one in update.result.approvals if one.id not in decided]
                    if new and await self.remit.decide(new):
                        decided.update(one.id for one in new)
                        break
                    yield update
                else:
                    return

    async def _until_it_ends(self, result_only: bool) -> AsyncGenerator[Update]:
        delays = iter(RETRY_DELAYS)
        while True:
            first, rest = await self.remit.call(lambda api: self._join(api, result_only))
            joined = time.monotonic()
            try:
                async with aclosing(rest):
                    yield first
                    async for response in rest:
                        self.seen = max(self.seen, response.update.sequence)
                        yield response.update
                return
            except Unavailable:
                if time.monotonic() - joined > sum(RETRY_DELAYS):
                    delays = iter(RETRY_DELAYS)  # It held for a while, so this is a new outage.
                if (delay := next(delays, None)) is None:
                    raise
                await asyncio.sleep(delay)

    async def _result(self) -> TurnResult:
        *_, last = [update async for update in self.updates(result_only=True)]
        return last.result

    async def _join(self, api: Api, result_only: bool) -> tuple[Update, Responses]:
        if api.outdated and (self.unsent or not self.message_id):
            raise api.outdated  # A new deny rule, say, must not seem to be in force.
        self.remit.check_modules()
        responses: Any
        if self.unsent:
            self.unsent.result_only = result_only
            responses = api.gateway.run(self.unsent)
        else:
            request = pb.ResumeRequest(
                conversation=self.conversation,
                message_id=self.message_id,
                after=self.seen,
                result_only=result_only,
            )
            responses = api.gateway.resume(request)
        first: Update = (await anext(responses)).update
        self.unsent, self.message_id = None, first.accepted.message_id
        return first, responses
