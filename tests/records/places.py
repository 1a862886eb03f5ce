"""A home on either backend, whose services run in the test's own process."""

from contextlib import ExitStack, asynccontextmanager

from remit import launcher
from remit.connection import RECORD_KEEPERS
from remit_core import cluster, contracts, embedded, settings_file
from remit_core.home import Home
from remit_core.inbox import Inbox
from remit_core.pb.events_pb2 import STATUS_DONE, Event
from remit_core.pb.recorder_pb2 import ListConversationsRequest, VerifyRequest
from tests.support.processes import Brokers


class Place(ExitStack):
    def __init__(self, backend, folder):
        super().__init__()
        self.folder, self.home, self.brokers = folder, folder / "home", None
        self.home.mkdir(parents=True, exist_ok=True)
        if backend == "cluster":
            self.brokers = self.enter_context(Brokers(folder / "nats"))
            (self.home / "remit.toml").write_text(self.brokers.settings)

    @property
    def settings(self):
        return settings_file.load(Home(self.home))

    @asynccontextmanager
    async def running(self, services=RECORD_KEEPERS):
        settings = self.settings
        if settings.bus:
            backend = cluster.connect(settings, settings.bus)
        else:
            backend = embedded.connect(settings, long_lived=True)
        async with backend as ports, launcher.services(ports, services):
            yield ports

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


def said(*texts):
    return [Event(message={"id": text[:20], "text": text}) for text in texts]


async def converse(journal, name, *events, parent="", agent="default", status=STATUS_DONE):
    """Records a turn as the agent would. With no status, the turn is unfinished."""
    start = {"agent": agent, "delegation": {"conversation": parent} if parent else None}
    asked = [Event(conversation_started=start), *said(f"Hello from {name}")]
    await Inbox(journal, name).post(lambda: asked)
    end = [Event(turn_ended={"status": status, "inbox_seen": 2})] if status else []
    stream = journal.conversation(name)
    await stream.append(*asked, *events, *end)
    return stream


async def faults(ports):
    return list((await ports.bus.client(contracts.Recorder).verify(VerifyRequest())).faults)


async def listed(ports):
    rows = ports.bus.client(contracts.Recorder).list_conversations(ListConversationsRequest())
    return {row.conversation: row async for row in rows}
