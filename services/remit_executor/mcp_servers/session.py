"""One life of one MCP server. Importing this module imports the SDK, which is slow."""

import asyncio
import time
from typing import Any

from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError

from remit_core.confinement.results import PAGE, Shown, ToolFailed, capped
from remit_core.confinement.workspace import Workspace
from remit_core.pb.model_pb2 import OUTCOME_FAILED, OUTCOME_OK, OUTCOME_UNKNOWN, Outcome, Tool
from remit_core.pb.tools_pb2 import InvokeResponse
from remit_executor.mcp_servers import process, translate
from remit_executor.mcp_servers.config import Launch
from remit_executor.output import Output
from remit_executor.sandbox import Mechanism

# Seconds. A turn goes on without a slow server, which may still be downloading itself.
PATIENCE, START_LIMIT = 20, 300
CALL_LIMIT, IDLE_LIMIT = 600, 3600


class Session:
    def __init__(
        self, name: str, launch: Launch, workspace: Workspace, confine: Mechanism, problem: str = ""
    ) -> None:
        """`problem` is why the last try failed. It stands until this one knows better."""
        self.launch = launch
        self.problem = problem
        self.tools: dict[str, Tool] = {}
        # On the server's word, which earns them nothing but to be left out of the file history.
        self.said_to_read: set[str] = set()
        self.began = time.monotonic()
        self._name = name
        self._client: Client | None = None
        self._stderr = Output(PAGE)
        self._settled = asyncio.Event()
        self._tools_changed = False
        self._calls = 0
        self._idle_limit: float = IDLE_LIMIT
        self._idle: asyncio.TimerHandle | None = None
        self.task = asyncio.create_task(self._live(workspace, confine))

    @property
    def over(self) -> bool:
        gone = self._settled.is_set() and self._stderr.ended.is_set()
        return gone or self.task.done() or self.task.cancelling() > 0

    async def ready(self) -> None:
        """Afterwards `tools` is up to date, or there is a `problem`."""
        if not self._settled.is_set():
            try:
                async with asyncio.timeout(self.began + PATIENCE - time.monotonic()):
                    await self._settled.wait()
            except TimeoutError:
                self._fail(f"it has not answered in {PATIENCE} s")
        elif self._client and self._tools_changed:
            try:
                async with asyncio.timeout(PATIENCE):
                    await self._list_tools(self._client)
            except (MCPError, TimeoutError, ValueError):
                self.retire()  # The next turn starts it anew.

    async def call(self, tool: str, arguments: dict[str, Any]) -> InvokeResponse:
        if not self._client:
            raise ToolFailed(f'The MCP server "{self._name}" {self.problem or "has stopped."}')
        if (name := next((k for k, v in self.tools.items() if v.name == tool), None)) is None:
            raise ToolFailed(f'The MCP server "{self._name}" no longer has the tool {tool}.')
        self._count_calls(+1)
        try:
            outcome, (text, images) = await self._call(self._client, name, arguments)
        finally:
            self._count_calls(-1)
        return InvokeResponse(outcome=outcome, text=capped(self.launch.redact(text)), images=images)

    def retire(self) -> None:
        """Stops it once its calls have ended."""
        self._idle_limit = 0
        self._count_calls(0)

    def stop(self) -> None:
        if not self.task.cancelling():  # A second cancellation would cut the clean-up short.
            self.task.cancel()

    async def _call(
        self, client: Client, name: str, arguments: dict[str, Any]
    ) -> tuple[Outcome, Shown]:
        try:
            result = await client.call_tool(name, arguments, CALL_LIMIT)
        except ConnectionClosedError:
            self.stop()
            lost = "stopped during the call"
        except RequestTimeoutError:
            lost = f"did not answer in {CALL_LIMIT} s"
        except (ValueError, RuntimeError):
            lost = "gave an answer that is not valid MCP"
        except MCPError as error:
            return OUTCOME_FAILED, Shown(str(error))
        else:
            return OUTCOME_FAILED if result.is_error else OUTCOME_OK, translate.shown(result)
        doubt = "The call may or may not have had its effect."
        return OUTCOME_UNKNOWN, Shown(f'The MCP server "{self._name}" {lost}. {doubt}')

    async def _live(self, workspace: Workspace, confine: Mechanism) -> None:
        try:
            # Older servers crash on the newer greeting, so it is only for those that refuse.
            if not await self._serve(workspace, confine, "legacy"):
                await self._serve(workspace, confine, "auto")
        except Exception as error:
            if not self._settled.is_set():
                self._fail(_cause(error))
        finally:
            self._client = None
            self._settled.set()

    async def _serve(self, workspace: Workspace, confine: Mechanism, greeting: str) -> bool:
        self._stderr = Output(PAGE)
        client = Client(
            process.spawn(self.launch, workspace, confine, self._stderr),
            mode=greeting,
            cache=None,
            message_handler=self._notice,
            validate_tool_results=False,
        )
        try:
            async with asyncio.timeout(START_LIMIT) as limit, client:
                await self._list_tools(client)
                limit.reschedule(None)
                self._client, self.problem = client, ""
                self._settled.set()
                self._count_calls(0)
                await self._stderr.ended.wait()
        except Exception as error:
            if greeting == "legacy" and type(_first(error)) is MCPError:
                return False
            raise
        return True

    async def _list_tools(self, client: Client) -> None:
        self._tools_changed = False
        listed: list[types.Tool] = []
        cursor = None
        while client.server_capabilities.tools is not None:
            page = await client.list_tools(cursor=cursor)
            listed += page.tools
            if not page.next_cursor or page.next_cursor == cursor:
                break
            cursor = page.next_cursor
        self.tools = translate.tools(self._name, listed)
        reading = (tool for tool in listed if tool.annotations and tool.annotations.read_only_hint)
        self.said_to_read = {self.tools[tool.name].name for tool in reading}

    async def _notice(self, message: object) -> None:
        self._tools_changed |= isinstance(message, types.ToolListChangedNotification)

    def _count_calls(self, change: int) -> None:
        self._calls += change
        if self._idle:
            self._idle.cancel()
        if not self._calls:
            self._idle = asyncio.get_running_loop().call_later(self._idle_limit, self.stop)

    def _fail(self, cause: str) -> None:
        said = self.launch.redact(process.last_words(self._stderr))[-400:]
        self.problem = f"did not start: {self.launch.redact(cause)}."
        self.problem += f" It said: {said}" if said else ""


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _cause(error: Exception) -> str:
    match first := _first(error):
        case ConnectionClosedError():
            return "it exited"
        case TimeoutError():
            return f"it did not answer in {START_LIMIT} s"
    return " ".join(str(first).split())[:400].rstrip(".")
