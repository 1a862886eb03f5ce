"""Remit from Python."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterable
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from remit import connection
from remit.connection import Api
from remit_core import images, settings_file
from remit_core.errors import Invalid, Unavailable
from remit_core.home import Home, expanded
from remit_core.ids import check_id, new_id
from remit_core.pb import gateway_pb2 as pb
from remit_core.pb.approvals_pb2 import AnswerApprovalRequest, ListApprovalsRequest
from remit_core.pb.events_pb2 import (
    DELIVERY_QUIET,
    DELIVERY_STEER,
    DELIVERY_UNSPECIFIED,
    Approval,
    ConversationStarted,
    Preferences,
)
from remit_core.pb.gateway_pb2 import TurnResult, Update
from remit_core.pb.model_pb2 import Image
from remit_core.settings import Settings

T = TypeVar("T")
Responses = AsyncGenerator[Any]  # Of RunResponse or of ResumeResponse.

# Seconds to wait before each new attempt, when the process that was serving has gone.
RETRY_DELAYS = (0.05, 0.2, 0.5, 1.0, 2.0)
DELIVERIES = {"queue": DELIVERY_UNSPECIFIED, "steer": DELIVERY_STEER, "quiet": DELIVERY_QUIET}


class Remit:
    """Talks to the running Remit. If there is none, runs one until the block ends.

    async with Remit() as remit:
        result = await remit.run("What does notes.txt say?")
    """

    def __init__(self, settings: Settings | None = None, *, turns: bool = True) -> None:
        """Without `turns` it starts faster, but can only read records and answer approvals."""
        self._turns = turns
        self.settings = settings or settings_file.load(Home.locate())
        self._stack = AsyncExitStack()
        self._reconnecting = asyncio.Lock()

    async def __aenter__(self) -> Self:
        connected = connection.connect(self.settings, turns=self._turns)
        self.api = await self._stack.enter_async_context(connected)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._stack.__aexit__(*exception)  # type: ignore[arg-type]

    def run(
        self,
        text: str,
        *,
        conversation: str = "",
        agent: str = "",
        workspace: Path | str | None = None,
        images: Iterable[Path | str | bytes] = (),
        delivery: Literal["queue", "steer", "quiet"] = "queue",
        sender: str = "",
        pinned: bool = False,
        model: str | None = None,
        plan: bool | None = None,
    ) -> "Turn":
        """Sends the message once the turn is awaited or iterated."""
        if text.encode(errors="replace").decode() != text:
            raise Invalid("The message is not UTF-8 text.")
        folder = str(self.workspace(workspace))
        turn = Turn(self, conversation or new_id(), new_id())
        turn.unsent = pb.RunRequest(
            text=text,
            conversation=turn.conversation,
            message_id=turn.message_id,
            start=ConversationStarted(agent=agent, workspace=folder if workspace else ""),
            default_workspace=folder,
            images=map(_image, images),
            delivery=DELIVERIES[delivery],
            sender=sender,
            pinned=pinned,
            preferences=Preferences(model=model, planning=plan),
        )
        return turn

    def resume(self, conversation: str) -> "Turn":
        """The conversation's latest turn. If that has failed, it is tried again."""
        return Turn(self, conversation)

    async def abort(self, conversation: str) -> TurnResult:
        """Returns once the latest turn has stopped. One that had ended stays as it was."""
        request = pb.AbortRequest(conversation=conversation)
        aborted = await self.call(lambda api: api.gateway.abort(request))
        return await Turn(self, conversation, aborted.message_id)

    async def approvals(self) -> list[Approval]:
        listed = await self.call(lambda api: api.approvals.list_approvals(ListApprovalsRequest()))
        return list(listed.approvals)

    async def answer(
        self, approval: str, *, approve: bool, whole_conversation: bool = False, comment: str = ""
    ) -> None:
        """Await or iterate the turn again to see it go on."""
        request = AnswerApprovalRequest(
            id=approval, approve=approve, whole_conversation=whole_conversation, comment=comment
        )
        await self.call(lambda api: api.approvals.answer_approval(request))

    def workspace(self, given: Path | str | None = None) -> Path:
        try:
            folder = expanded(given or self.settings.workspace or ".").resolve()
        except FileNotFoundError:
            raise Invalid("The current folder has been deleted. Change to another.") from None
        # A cluster's executors have their own files.
        if not (self.settings.bus or folder.is_dir()):
            raise Invalid(f"The workspace {folder} is not a folder. Make it, or name another.")
        return folder

    async def call(self, operation: Callable[[Api], Awaitable[T]]) -> T:
        """For an operation that is safe to repeat. It outlives the process that serves it."""
        for delay in RETRY_DELAYS:
            api = self.api
            try:
                return await operation(api)
            except Unavailable:
                await asyncio.sleep(delay)
                await self._reconnect(api)
        return await operation(self.api)

    async def _reconnect(self, lost: Api) -> None:
        async with self._reconnecting:
            if lost is self.api and lost.remote:
                await self.__aenter__()


def _image(source: Path | str | bytes) -> Image:
    if isinstance(source, bytes):
        return images.image(source)
    try:
        with expanded(source).open("rb") as file:
            return images.image(file.read(images.LARGEST + 1), str(source))
    except OSError as error:
        raise Invalid(f"Cannot read {source}: {error.strerror}.") from None


@dataclass
class Turn:
    """Await it for its result, or iterate it for its updates. Doing either again, as after
    answering an approval, carries on from where it stopped.
    """

    remit: Remit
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

    async def updates(self, *, result_only: bool = False) -> AsyncGenerator[Update]:
        delays = iter(RETRY_DELAYS)
        while True:
            first, rest = await self.remit.call(lambda api: self._join(api, result_only))
            yield first
            joined = time.monotonic()
            try:
                async with aclosing(rest):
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
