from collections.abc import AsyncGenerator

from remit_core import contracts
from remit_core.errors import NotFound
from remit_core.ids import check_id
from remit_core.journal import Journal
from remit_core.pb import recorder_pb2 as pb
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.vault_pb2 import GetPublicKeysRequest
from remit_core.ports import Ports
from remit_recorder import following, views
from remit_recorder.verification import Verification
from remit_recorder.witness import Witness


class Recorder:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._journal = journal
        self._vault = ports.bus.client(contracts.Vault)
        self._witness = Witness(ports.settings.home, ports.log)

    async def list_conversations(
        self, request: pb.ListConversationsRequest
    ) -> AsyncGenerator[pb.ListConversationsResponse]:
        for row in await views.conversations(self._journal):
            yield row

    async def read_log(self, request: pb.ReadLogRequest) -> AsyncGenerator[pb.ReadLogResponse]:
        for entry in await self._entries(request.conversation):
            yield pb.ReadLogResponse(entry=entry)

    def follow_events(
        self, request: pb.FollowEventsRequest
    ) -> AsyncGenerator[pb.FollowEventsResponse]:
        if request.conversation:
            check_id(request.conversation)
        return following.follow(self._journal, request)

    async def list_calls(
        self, request: pb.ListCallsRequest
    ) -> AsyncGenerator[pb.ListCallsResponse]:
        names = [request.conversation]
        if not request.conversation:
            names = [row.conversation for row in await views.conversations(self._journal)]
        rows = [row for name in names for row in views.calls(name, await self._entries(name))]
        for row in sorted(rows, key=lambda row: row.time):
            yield row

    async def verify(self, request: pb.VerifyRequest) -> pb.VerifyResponse:
        keys = await self._vault.get_public_keys(GetPublicKeysRequest())
        report = await Verification(self._journal, keys.seals).run()
        if not await self._witness.agrees():
            report.faults.append(
                "The latest seal is not in the store: the log was cut short, replaced or restored "
                f"from a backup. If that was on purpose, delete {self._witness.file}."
            )
        return report

    async def _entries(self, name: str) -> list[Entry]:
        check_id(name)
        if not (entries := await self._journal.conversation(name).catch_up()):
            raise NotFound.conversation(name)
        return entries
