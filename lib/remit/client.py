"""Remit from Python."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

from remit import connection
from remit.code_settings import InCode, home_at, overlaid
from remit.connection import RETRY_DELAYS, Api
from remit.conversation import Conversation
from remit.messages import Delivery, delivery_named, sendable
from remit.pictures import Image
from remit.turn import Turn
from remit_core import contracts, settings_file
from remit_core.errors import Conflict, Failed, Invalid, NotFound, Unavailable
from remit_core.home import expanded
from remit_core.ids import new_id
from remit_core.pb import gateway_pb2 as pb
from remit_core.pb.approvals_pb2 import AnswerApprovalRequest, ListApprovalsRequest
from remit_core.pb.events_pb2 import Approval, ConversationStarted, Preferences
from remit_core.pb.gateway_pb2 import TurnResult
from remit_core.pb.modules_pb2 import ListModulesRequest, ModuleStatus
from remit_core.settings import Settings, split_address

if TYPE_CHECKING:
    from remit.events import Event
    from remit.following import Events
    from remit.modules.attachment import Attachment
    from remit.modules.module import Module

__all__ = ["Remit", "Turn"]

T = TypeVar("T")

LOOK_AGAIN_SECONDS = 0.25


class Remit:
    """Talks to the running Remit. If there is none, runs one until the block ends.

    async with Remit() as remit:
        result = await remit.run("What does notes.txt say?")
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        home: Path | str | None = None,
        address: str | None = None,
        token: str | None = None,
        workspace: Path | str | None = None,
        tools: Iterable[Callable[..., Any]] = (),
        name: str = "app",
        modules: Iterable["Module"] = (),
        approve: Callable[[Approval], bool | Awaitable[bool]] | None = None,
        turns: bool = True,
        **in_code: Unpack[InCode],
    ) -> None:
        """With `address` and `token` it talks to that server, and keeps nothing on this machine.

        `name` is the origin of `tools`. `approve` answers the questions of this client's turns.
        Without `turns` it starts faster, but can only read records and answer approvals.
        """
        if unknown := in_code.keys() - InCode.__annotations__:
            raise TypeError(f"Remit() got an unexpected keyword argument '{min(unknown)}'")
        if settings and home:
            raise Invalid("`settings` name their own home. Give them or `home`, not both.")
        self._in_code = {key: value for key, value in in_code.items() if value is not None}
        self._server = _server(address, token, settings or home or self._in_code)
        model = in_code.get("model")
        self._script = None if model is None or isinstance(model, str) else model
        self._home = home
        self._settings = settings
        if not (self._server or self._script):
            base = settings or settings_file.load(home_at(home))
            self._settings = overlaid(base, self._in_code) if self._in_code else base
        self._workspace = workspace
        self._approve = approve
        self._turns = turns
        self._attachments = self._attachments_for(name, list(tools), list(modules))
        self._api: Api | None = None
        self._stack = AsyncExitStack()
        self._connections = AsyncExitStack()
        # They outlast this process's turns, which would otherwise go on without their tools.
        self._modules = AsyncExitStack()
        # Their `stop` comes before the turns' end, since it may await one.
        self._hooks = AsyncExitStack()
        self._reconnecting = asyncio.Lock()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            if self._script:
                staged = self._script.staged(self._home, self._in_code)
                self._settings = await stack.enter_async_context(staged)
            await stack.enter_async_context(self._connections)
            await self._connect()
            if self.api.remote:
                await stack.enter_async_context(self._modules)
                await stack.enter_async_context(self._hooks)
            await self._check_connection()
            for attachment in self._attachments:
                await self._modules.enter_async_context(attachment.kept())
            for attachment in self._attachments:
                await self._hooks.enter_async_context(attachment.started())
            for attachment in self._attachments:
                await stack.enter_async_context(attachment.at_work())
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *exception: object) -> None:
        try:
            await self._stack.__aexit__(*exception)  # type: ignore[arg-type]
        finally:
            self._api = None

    @property
    def api(self) -> Api:
        """The public services themselves."""
        if self._api is None:
            raise Invalid("Remit works only inside `async with Remit() as remit:`.")
        return self._api

    @api.setter
    def api(self, api: Api) -> None:
        self._api = api

    @property
    def settings(self) -> Settings:
        if self._settings is None:
            raise Invalid("This client has no settings: they are its server's.")
        return self._settings

    def run(
        self,
        text: str,
        *,
        conversation: str = "",
        agent: str = "",
        workspace: Path | str | None = None,
        images: Iterable[Path | str | bytes] = (),
        delivery: Delivery = "queue",
        sender: str = "",
        pinned: bool = False,
        model: str | None = None,
        plan: bool | None = None,
    ) -> Turn:
        """Sends the message once the turn is awaited or iterated."""
        folder = self.folder(workspace)
        turn = Turn(self, conversation or new_id(), new_id())
        turn.unsent = pb.RunRequest(
            text=sendable(text),
            conversation=turn.conversation,
            message_id=turn.message_id,
            start=ConversationStarted(agent=agent, workspace=folder if workspace else ""),
            default_workspace=folder,
            images=[Image(source).message for source in images],
            delivery=delivery_named(delivery),
            sender=sender,
            pinned=pinned,
            preferences=Preferences(model=model, planning=plan),
        )
        return turn

    def resume(self, conversation: str, message_id: str = "") -> Turn:
        """That message's turn, or else the latest, which is tried again if it has failed."""
        return Turn(self, conversation, message_id)

    def conversation(self, id: str = "") -> Conversation:
        """Without an id, a new one."""
        return Conversation(self, id or new_id())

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

    def events(self, *kinds: str, conversation: str = "", after: int | None = None) -> "Events":
        """Those of these kinds or types, from now on or after a cursor. 0 is before them all."""
        from remit.following import Events

        return Events(self, kinds, conversation, after)

    def subscribe(
        self,
        handler: Callable[["Event"], object],
        *kinds: str,
        conversation: str = "",
        after: int | None = None,
    ) -> AbstractAsyncContextManager["Events"]:
        """The handler gets each event in turn. Leaving the block waits for it to catch up."""
        from remit.following import subscription

        return subscription(self.events(*kinds, conversation=conversation, after=after), handler)

    async def modules(self) -> list[ModuleStatus]:
        request = ListModulesRequest()
        listed = await self.call(lambda api: api[contracts.Modules].list_modules(request))
        return list(listed.modules)

    def workspace(self, given: Path | str | None = None) -> Path:
        try:
            folder = expanded(given or self._workspace or self.settings.workspace or ".").resolve()
        except FileNotFoundError:
            raise Invalid("The current folder has been deleted. Change to another.") from None
        # A cluster's executors have their own files.
        if not (self.settings.bus or folder.is_dir()):
            raise Invalid(f"The workspace {folder} is not a folder. Make it, or name another.")
        return folder

    # What follows is for the package's own use.

    def folder(self, given: Path | str | None = None) -> str:
        """The workspace as it is sent. This machine's folders mean nothing on another."""
        return str((given or self._workspace or "") if self._server else self.workspace(given))

    async def decide(self, approvals: Iterable[Approval]) -> bool:
        """Says whether there was anybody to ask."""
        if self._approve is None:
            return False
        from remit.callbacks import invoke

        for approval in approvals:
            yes = await invoke(self._approve, approval)
            with suppress(Conflict, NotFound):  # Somebody else has answered meanwhile.
                await self.answer(approval.id, approve=yes is True)
        return True

    def check_modules(self) -> None:
        """No turn of this client should start without this client's tools."""
        for attachment in self._attachments:
            if attachment.fault:
                raise attachment.fault

    async def call(self, operation: Callable[[Api], Awaitable[T]], *, take_over: bool = True) -> T:
        """For an operation that is safe to repeat. It outlives the process that serves it."""
        for delay in RETRY_DELAYS:
            api = self.api
            try:
                return await operation(api)
            except Unavailable:
                await asyncio.sleep(delay)
                await self._reconnect(api, take_over=take_over)
        return await operation(self.api)

    async def await_return(self, lost: Api) -> None:
        """For work in the background, which must not take the home from a server that restarts."""
        await asyncio.sleep(LOOK_AGAIN_SECONDS)
        await self._reconnect(lost, take_over=False)

    async def _reconnect(self, lost: Api, *, take_over: bool) -> None:
        async with self._reconnecting:
            # A fixed address needs nothing: its channel connects again by itself.
            if lost is not self.api or lost.host is None:
                return
            if (
                take_over
                or connection.has_successor(self.settings, lost.host)
                # Without turns it would hold the home, and serve nobody.
                or (self._turns and await connection.has_left_for_good(self.settings, lost.host))
            ):
                await self._connect()

    async def _connect(self) -> None:
        # Modules that are attached already are not a later connection's to close.
        first, last = (None, None) if self._api else (self._hooks, self._modules)
        self.api = await self._connections.enter_async_context(
            connection.dial(*self._server)
            if self._server
            else connection.connect(self.settings, turns=self._turns, first=first, last=last)
        )

    async def _check_connection(self) -> None:
        if self._server:
            await self.api.approvals.list_approvals(ListApprovalsRequest())
        elif self._in_code and self.settings.bus:
            raise Invalid(
                f"{self.settings.home.settings_file} names a cluster, whose services read their "
                "own settings. Give none in code, or give this program a `home` of its own."
            )
        elif self._in_code and self.api.outdated and self.api.host:
            raise Failed(
                f"A Remit with other settings (process {self.api.host.pid}) is running in "
                f"{self.settings.home.path}, so those given in code would not hold. Give this "
                "program a `home` of its own, leave them out, or stop that process."
            )

    def _attachments_for(
        self, name: str, tools: list[Callable[..., Any]], modules: list["Module"]
    ) -> list["Attachment"]:
        if not (tools or modules):
            return []
        from remit.modules.attachment import Attachment
        from remit.modules.module import Functions

        return [Attachment(self, one) for one in [Functions(name, tools)] * bool(tools) + modules]


def _server(address: str | None, token: str | None, local: object) -> tuple[str, str] | None:
    if address is None:
        if token is not None:
            raise Invalid("A `token` is for a server. Give its `address` too.")
        return None
    if local:
        raise Invalid(
            "A server has its own home and settings. With `address`, give none: "
            "`run` can still name an agent or a model."
        )
    try:
        split_address(address if "://" not in address else "")
    except ValueError:
        raise Invalid('Give the address of its gRPC port, such as "127.0.0.1:7421".') from None
    token = (token or os.environ.get("REMIT_TOKEN", "")).strip()
    if not (token and token.isascii() and token.isprintable()):
        raise Invalid("Give the server's `token`, or set REMIT_TOKEN. It is printable ASCII.")
    return address, token
