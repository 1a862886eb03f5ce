"""A store, and the processes that serve it, which a test can kill, freeze and start again."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from collections import Counter
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from remit.connection import Api
from remit_core.grpc_transport import Channels
from remit_core.presence import SERVICES
from tests.support import waiting
from tests.support.deployment import TOKEN
from tests.support.environment import clean_environment
from tests.support.model import KEY
from tests.support.processes import ROOT, Brokers

PATIENCE_SECONDS = 90
LEASE = "remit_core.cluster.queue.LEASE_SECONDS"
HEARTBEAT = "remit_core.cluster.requests.HEARTBEAT_SECONDS"
SEALING = {"remit_recorder.sealer.INTERVAL_SECONDS": 0.2}
SETTINGS = """
workspace = "{workspace}"
server = {{ http = "127.0.0.1:0", grpc = "127.0.0.1:0" }}
providers.main = {{ kind = "openai", base_url = "{url}", api_key_env = "MAIN_KEY" }}
policy.allow = ["shell_execute"]

[agents]
default = {{ model = "main/scripted" }}
forgetful = {{ model = "main/scripted", context_budget = 4000, recent_tokens = 100 }}
tireless = {{ model = "main/scripted", max_steps = 1000, strategy = "passthrough" }}
"""


class Shape(NamedTuple):
    name: str
    processes: dict  # The services of each.
    constants: dict  # Shorter waits, for those that would otherwise take most of a test's time.


def all_but(*services):
    return [service for service in SERVICES if service not in services]


SQLITE = Shape("sqlite", {"all": SERVICES}, {})
NATS = Shape("nats", {"all": SERVICES}, {LEASE: 0.2})
NATS_APART = Shape(
    "nats, apart",
    {
        "agent": ["agent"],
        "dispatch": ["dispatch"],
        "keepers": ["policy", "vault", "executor"],
        "rest": all_but("agent", "dispatch", "policy", "vault", "executor"),
    },
    {LEASE: 0.6, HEARTBEAT: 0.1},
)


class Boundary(NamedTuple):
    process: str
    moment: str  # Such as "after queue put".
    occurrence: int


@contextmanager
def fork_server():
    """Gives the socket that takes its orders."""
    ours, theirs = socket.socketpair()
    command = [sys.executable, "-m", "tests.faults.victim"]
    environment = clean_environment(MAIN_KEY=KEY, REMIT_TOKEN=TOKEN)
    with subprocess.Popen(command, stdin=theirs, cwd=ROOT, env=environment), ours:
        theirs.close()
        yield ours


until = partial(waiting.until, seconds=PATIENCE_SECONDS)


class Victim:
    @classmethod
    async def fork(cls, forks, at_boundary):
        victim = cls()
        victim._asking = asyncio.Lock()
        ours, theirs = zip(socket.socketpair(), socket.socketpair(), strict=True)
        with theirs[0], theirs[1]:
            socket.send_fds(forks, [b"."], [end.fileno() for end in theirs])
        victim._answers, victim._questions = await asyncio.open_connection(sock=ours[0])
        victim.pid = int(await victim._answers.readline())
        victim._attending = asyncio.create_task(victim._attend(ours[1], at_boundary))
        return victim

    async def ask(self, question):
        """Gives None if it dies first."""

        async def exchange():
            async with self._asking:
                with suppress(ConnectionError):
                    self._questions.write(f"{question}\n".encode())
                    if answer := await self._answers.readline():
                        return answer.decode().strip()

        return await asyncio.shield(exchange())  # Or the next question would get this answer.

    def send_signal(self, number):
        if not self._attending.done():
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    async def gone(self):
        """Its sockets close a moment before its lock on the home is free."""
        await asyncio.shield(self._attending)
        self._questions.close()
        await until(lambda: not _exists(self.pid))

    async def _attend(self, boundaries, at_boundary):
        reader, writer = await asyncio.open_connection(sock=boundaries)
        with suppress(ConnectionError):
            async for line in reader:
                at_boundary(line.decode().strip())
                writer.write(b".")
        writer.close()


def _exists(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return True


class Rig(AsyncExitStack):
    def __init__(self, shape, folder, forks, model):
        super().__init__()
        self.shape, self.folder, self.model, self._forks = shape, folder, model, forks
        self.home, self.workspace = folder / "home", folder / "workspace"
        self.victims, self.killed = {}, set()
        self.struck = asyncio.Event()
        self.arm(None)
        self.home.mkdir(parents=True)
        self.workspace.mkdir()
        (self.workspace / "notes.txt").write_text("A line.\n")
        settings = SETTINGS.format(workspace=self.workspace, url=model.url)
        if LEASE in shape.constants:
            settings += self.enter_context(Brokers(folder / "nats")).settings
        (self.home / "remit.toml").write_text(settings)
        self._channels = Channels(TOKEN)
        self.push_async_callback(self._end)

    def arm(self, fatal):
        """Counts boundaries afresh, and kills the process that reaches this one."""
        self._fatal, self._counts, self.passed = fatal, Counter(), []

    def kill(self, *names):
        for name in names or self.victims:
            self.victims[name].send_signal(signal.SIGKILL)
            self.killed.add(name)
        self.struck.set()

    async def start(self, *names):
        """By default, all that are not running. One that is killed on its way is started again."""
        names = set(names or self.shape.processes)
        while wanted := [name for name in names if name in self.killed or name not in self.victims]:
            self.struck.clear()
            await asyncio.gather(*map(self._start, wanted))
        return self

    async def restart(self):
        self.kill()
        await self.start()

    async def idle(self):
        """Waits until the work queue is empty, which asks nothing of any service."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            assert await self._front.ask("idle?"), self.logs()

    def logs(self):
        return (self.folder / "serve.log").read_text()

    async def _start(self, name):
        if name in self.killed:
            await self.victims[name].gone()
            self.killed.remove(name)
        victim = await Victim.fork(self._forks, lambda moment: self._reach(name, moment))
        self.victims[name] = victim
        services, constants = self.shape.processes[name], SEALING | self.shape.constants
        order = {"home": str(self.home), "services": services, "constants": constants}
        address = await victim.ask(json.dumps(order))
        assert address is not None or name in self.killed, self.logs()
        if address:
            self._front, channels = victim, self._channels
            self.api = Api(lambda contract: channels.client(contract, address), remote=True)

    def _reach(self, name, moment):
        self._counts[name, moment] += 1
        self.passed.append(Boundary(name, moment, self._counts[name, moment]))
        if self.passed[-1] == self._fatal:
            self.kill(name)

    async def _end(self):
        self.kill()
        for victim in self.victims.values():
            await victim.gone()
        await self._channels.aclose()
