from collections.abc import AsyncGenerator
from contextlib import suppress

from remit_core import contracts
from remit_core.errors import Invalid, NotFound
from remit_core.ids import check_id
from remit_core.journal import CONVERSATION, Deleted, Journal, is_tombstone
from remit_core.pb import recorder_pb2 as pb
from remit_core.pb.events_pb2 import Entry
from remit_core.pb.vault_pb2 import GetPublicKeysRequest
from remit_core.ports import Ports
from remit_recorder import following, inferences, views
from remit_recorder.deletion import Deletion
from remit_recorder.verification import Verification
from remit_recorder.witness import Witness


class Recorder:
    def __init__(self, ports: Ports, journal: Journal) -> None:
        self._journal = journal
        self._deletion = Deletion(ports, journal)
        self._vault = ports.bus.client(contracts.Vault)
        self._witness = Witness(ports.settings.home, ports.log)

    async def list_conversations(
        self, request: pb.ListConversationsRequest
    ) -> AsyncGenerator[pb.ListConversationsResponse]:
        for row in await views.conversations(self._journal):
            yield row

    async def read_log(self, request: pb.ReadLogRequest) -> AsyncGenerator[pb.ReadLogResponse]:
        for entry in await self._entries(request.conversation):
            response = pb.ReadLogResponse(entry=entry)
            if request.whole_texts and (digest := entry.event.call_finished.whole_text):
                whole = await self._journal.fetch(entry.envelope.key_id, digest)
                response.whole_text = whole.decode()
            yield response

    def follow_events(
        self, request: pb.FollowEventsRequest
    ) -> AsyncGenerator[pb.FollowEventsResponse]:
        if request.conversation:
            check_id(request.conversation)
        return following.follow(self._journal, request)

    async def find_last_event(self, request: pb.FindLastEventRequest) -> pb.FindLastEventResponse:
        cursor = await following.last_cursor(self._journal, request.cursor, request.conversation)
        return pb.FindLastEventResponse(cursor=cursor)

    async def list_calls(
        self, request: pb.ListCallsRequest
    ) -> AsyncGenerator[pb.ListCallsResponse]:
        if name := request.conversation:
            rows = views.calls(name, await self._entries(name))
        else:
            rows = []
            for listed in await views.conversations(self._journal):
                with suppress(Deleted):
                    rows += views.calls(
                        listed.conversation, await self._entries(listed.conversation)
                    )
        for row in sorted(rows, key=lambda row: row.time):
            yield row

    async def list_inferences(
        self, request: pb.ListInferencesRequest
    ) -> AsyncGenerator[pb.ListInferencesResponse]:
        if request.limit > inferences.MAX_LIMIT:
            raise Invalid(f"At most {inferences.MAX_LIMIT:,} can be listed. Ask for fewer.")
        if name := request.conversation:
            check_id(name)
            if (last := await self._journal.log.last(CONVERSATION + name)) is None:
                raise NotFound.conversation(name)
            if is_tombstone(last):
                raise Deleted.of(last.stream)
        for row in await inferences.latest(self._journal, request):
            yield pb.ListInferencesResponse(inference=row)

    async def delete_conversation(
        self, request: pb.DeleteConversationRequest
    ) -> pb.DeleteConversationResponse:
        check_id(request.conversation)
        deleted = await self._deletion.delete(request.conversation)
        return pb.DeleteConversationResponse(conversations=deleted)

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
