"""Every service in this process, and a scripted model behind two strict providers."""

import asyncio
import json
import re
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from remit import Remit, launcher
from remit.conversation import Conversation
from remit_core import cluster, settings_file
from remit_core.pb.recorder_pb2 import ReadLogRequest
from remit_core.presence import SERVICES
from tests.router.servers import AnthropicServer, OpenAIServer, Plain
from tests.support import waiting

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


@dataclass
class Step:
    texts: tuple = ()
    calls: tuple = ()
    # The reply stops after its first text until this is set.
    held_until: asyncio.Event | None = None


def says(*texts, held_until=None):
    return Step(texts, held_until=held_until)


def calls(tool, **arguments):
    return Step(calls=((tool, arguments),))


def together(*steps):
    return Step(calls=sum((step.calls for step in steps), ()))


def refusal(message):
    return Plain(400, {"error": {"type": "invalid_request_error", "message": message}})


class Mind:
    """Plays its steps in order, and then says "Done." `improvise` may answer a request first."""

    def __init__(self):
        self.steps, self.requests, self.summarised, self.faults = [], [], [], []
        self.improvise = lambda text: None
        self.summary = lambda number: says(f"Summary {number}.")

    def will(self, *steps):
        self.steps += steps

    @property
    def last(self):
        """The latest request's messages, as text."""
        return json.dumps(self.requests[-1]["messages"], ensure_ascii=False)

    @property
    def results(self):
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]

    @property
    def tools(self):
        return {tool["function"]["name"] for tool in self.requests[-1].get("tools", ())}

    def answer(self, body):
        text = json.dumps(body["messages"])
        if "<transcript>" in text:
            self.summarised.append(text)
            return self.summary(len(self.summarised))
        self.requests.append(body)
        return self.improvise(text) or (self.steps.pop(0) if self.steps else says("Done."))

    def server(self, wire):
        mind = self

        class Server(wire):
            def check(self, body):
                try:
                    super().check(body)
                except AssertionError as fault:
                    mind.faults.append(f"{fault}: {body['messages']}")
                    raise
                step = mind.answer(body)
                self.answers.append(self.frames(step) if isinstance(step, Step) else step)

            def frames(self, step):
                frames = self.says(*step.texts, calls=step.calls)
                if step.held_until:
                    first = next(n for n, f in enumerate(frames) if step.texts[0] in repr(f))
                    frames.insert(first + 1, step.held_until)
                return frames

        return Server()


class Stage:
    def __init__(self, remit, mind, workspace):
        self.remit, self.mind, self.workspace = remit, mind, workspace
        self.chat = Conversation(remit, "chat")

    async def events(self, kind=None, conversation=None):
        """The bodies of the events of that kind, or else all the entries."""
        request = ReadLogRequest(conversation=conversation or self.chat.id)
        entries = [response.entry async for response in self.remit.api.recorder.read_log(request)]
        return (
            [getattr(e.event, kind) for e in entries if e.event.HasField(kind)] if kind else entries
        )

    async def sequence_of(self, text):
        return next(e.envelope.sequence for e in await self.events() if text in str(e.event))

    async def begin(self, text, **options):
        """Gives a task for the turn's result, once its message is on disk."""
        turn = self.chat.run(text, **options)
        updates = turn.updates()
        await anext(updates)

        async def result():
            return [update async for update in updates][-1].result

        return asyncio.create_task(result())

    async def touched(self, name):
        await until((self.workspace / name).exists)


until = partial(waiting.until, seconds=60)


def call_ids(text):
    return re.findall(r"call_id=(\w{9})", text)


@asynccontextmanager
async def staged(home, workspace, agent="", toml="", mind=None):
    """`agent` goes under [agents.default]. The providers are `main` and `other`."""
    mind = mind or Mind()
    async with AsyncExitStack() as stack:
        main, other = [
            await stack.enter_async_context(mind.server(wire).running())
            for wire in (OpenAIServer, AnthropicServer)
        ]
        policy = "" if "[policy]" in toml else '[policy]\nallow = ["shell_execute"]\n'
        settings = settings_file.parse(
            f'workspace = "{workspace}"\n{main.toml()}{other.toml().replace(".main", ".other")}'
            f'{policy}[agents.default]\nmodel = "main/m"\n{agent}\n{toml}',
            home,
        )
        if settings.bus:
            from remit_gateway.public import listen

            ports = await stack.enter_async_context(cluster.connect(settings, settings.bus))
            await stack.enter_async_context(launcher.services(ports, SERVICES))
            await stack.enter_async_context(listen(ports))
        yield Stage(await stack.enter_async_context(Remit(settings)), mind, workspace)
    assert not mind.faults
