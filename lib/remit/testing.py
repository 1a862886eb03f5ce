"""A model that says what a test tells it to, and keeps what it was sent.

model = ScriptedModel([calls("add", a=1, b=2), says("It is 3.")])
async with Remit(model=model, tools=[add]) as remit:
    await remit.run("What is 1 + 2?")
assert model.requests[-1].tool_results == ["3"]
"""

from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from aiohttp import web
from pydantic_core import to_json

from remit.code_settings import home_at, overlaid
from remit_core.presets import BY_NAME
from remit_core.settings import Settings

__all__ = ["Reply", "Request", "ScriptedModel", "calls", "fails", "says"]

NAME = "scripted"


@dataclass(frozen=True)
class Reply:
    """`+` joins two into one reply, such as two calls that are made together."""

    text: str = ""
    calls: tuple[tuple[str, str], ...] = ()
    error: str = ""

    def __add__(self, other: "Reply") -> "Reply":
        return Reply(self.text + other.text, self.calls + other.calls, self.error or other.error)


def says(text: str) -> Reply:
    return Reply(text)


def calls(tool: str, /, **arguments: object) -> Reply:
    return Reply(calls=((tool, to_json(arguments).decode()),))


def fails(error: str = "The script says to fail.") -> Reply:
    """The provider refuses the request, and the turn fails."""
    return Reply(error=error)


@dataclass(frozen=True)
class Request:
    # In the form of OpenAI's chat completions.
    body: dict[str, Any]

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body["messages"])

    @property
    def instructions(self) -> str:
        return "".join(self._said_by("system"))

    @property
    def user_messages(self) -> list[str]:
        """Modules' context is among them."""
        return self._said_by("user")

    @property
    def tool_results(self) -> list[str]:
        return self._said_by("tool")

    @property
    def tools(self) -> dict[str, dict[str, Any]]:
        """By name, each with its `description` and `parameters`."""
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools", ())}

    def _said_by(self, role: str) -> list[str]:
        said = (message["content"] for message in self.messages if message["role"] == role)
        return [s if isinstance(s, str) else "".join(p.get("text", "") for p in s) for s in said]


Step = Reply | Callable[[Request], Reply]


class ScriptedModel:
    """Each request, of any agent, gets the next step: a reply, or a function that makes one."""

    def __init__(self, script: Iterable[Step] = ()) -> None:
        self.script = list(script)
        self.requests: list[Request] = []
        self._fault: Exception | None = None
        self._last: Callable[[], web.Response] | None = None
        for step in self.script:
            if not (isinstance(step, Reply) or callable(step)):
                raise TypeError(f"{step!r} is not a step. Use says(...), calls(...) or fails(...).")

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives a `base_url` on loopback. On leaving, raises what went wrong with the script."""
        application = web.Application(client_max_size=0)
        application.router.add_post("/v1/chat/completions", self._answer)
        application.router.add_get("/v1/models", _list_models)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        self._fault = None
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        finally:
            await runner.cleanup()
            if self._fault:  # It is the cause of whatever else has failed in the block.
                raise self._fault

    @asynccontextmanager
    async def staged(
        self, home: Path | str | None, in_code: Mapping[str, Any]
    ) -> AsyncIterator[Settings]:
        """Settings in which every provider is this model. No remit.toml is read."""
        with TemporaryDirectory(prefix="remit-") as folder:
            base = _bare_settings(Path(folder), home)
            async with self.serving() as url:
                provider = {"kind": "openai", "base_url": url}
                names = (NAME, *in_code.get("providers", ()), *BY_NAME)
                staged = {"model": f"{NAME}/{NAME}", "providers": dict.fromkeys(names, provider)}
                yield overlaid(base, {**in_code, **staged})

    async def _answer(self, http: web.Request) -> web.Response:
        request = Request(orjson.loads(await http.read()))
        # A call that lacks its arguments is asked for again unstreamed, which is no new step.
        again = self.requests and self.requests[-1].messages == request.messages
        if (
            self._last
            and again
            and self.requests[-1].body.get("stream")
            and not request.body.get("stream")
        ):
            return self._last()
        self.requests.append(request)
        try:
            reply = self._next(request)
        except Exception as error:
            self._fault = self._fault or error
            reply = fails(f"The script broke: {error}"[:100])
        if reply.error:  # With a status after which nothing is tried again.
            return web.json_response({"error": {"message": reply.error}}, status=403)
        made = [
            {"index": index, "id": f"call_{index}", "function": {"name": name, "arguments": given}}
            for index, (name, given) in enumerate(reply.calls)
        ]
        choice = {"delta": {"content": reply.text, "tool_calls": made}, "finish_reason": "stop"}
        frames = b"data: %b\n\ndata: [DONE]\n\n" % orjson.dumps({"choices": [choice]})
        self._last = lambda: web.Response(body=frames, content_type="text/event-stream")
        return self._last()

    def _next(self, request: Request) -> Reply:
        if len(self.requests) > len(self.script):
            raise AssertionError(
                f"The script has run out: it has {len(self.script)} steps, and request "
                f"{len(self.requests)} has come. That ends with {request.messages[-1]!r:.500}."
            )
        step = self.script[len(self.requests) - 1]
        return step if isinstance(step, Reply) else step(request)


def _bare_settings(folder: Path, home: Path | str | None) -> Settings:
    (folder / "workspace").mkdir()
    return Settings(home=home_at(home or folder / "home"), workspace=folder / "workspace")


async def _list_models(http: web.Request) -> web.Response:
    return web.json_response({"data": [{"id": NAME}]})
