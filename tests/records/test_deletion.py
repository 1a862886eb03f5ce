import itertools
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from remit_core import contracts
from remit_core.errors import Conflict, NotFound, Unavailable
from remit_core.home_paths import workspace_copy
from remit_core.inbox import Inbox
from remit_core.journal import ERASED, Journal, Stream, first_head, key_of, last_head, streams_of
from remit_core.pb.approvals_pb2 import ListApprovalsRequest
from remit_core.pb.events_pb2 import Approval, Event
from remit_core.pb.policy_pb2 import AskRequest
from remit_core.pb.recorder_pb2 import DeleteConversationRequest
from tests.records.places import converse, faults, listed, said


async def delete(ports, name):
    request = DeleteConversationRequest(conversation=name)
    return (await ports.bus.client(contracts.Recorder).delete_conversation(request)).conversations


async def test_the_key_is_in_no_file_afterwards(here):
    async with here.running() as ports:
        for name in ("before", "gone", "after"):
            await converse(Journal(ports), name)
        key = (await ports.store.get("data-keys", key_of("gone"))).value
        assert any(key in data for data in here.files().values())

        await delete(ports, "gone")

        assert not any(key in data for data in here.files().values())
    if here.brokers:
        here.brokers.nats.kill()
        here.brokers.nats.wait()
        here.brokers.start_nats()
    async with here.running() as ports:
        assert list(await listed(ports)) == ["before", "after"]
        assert await faults(ports) == []


async def test_erasing_rows_that_have_moved_between_pages_leaves_no_copy(place):
    here, chance = place(), random.Random(1)
    values = {str(n): chance.randbytes(chance.choice([40, 140, 500])) for n in range(300)}
    async with here.running([]) as ports:
        for key, value in values.items():
            await ports.store.put("t", key, value)
        for key in chance.sample(sorted(values), 150):
            await ports.store.erase("t", key)
            erased = values.pop(key)
            assert not any(erased in data for data in here.files().values())
        assert {k: (await ports.store.get("t", k)).value for k in values} == values


async def test_whoever_still_has_the_key_can_neither_read_nor_write(ports, journal):
    stream, inbox = await converse(journal, "gone"), Inbox(journal, "gone")
    await inbox.refresh()
    heard = []

    async with ports.feed.subscribe(ERASED, heard.append):
        await delete(ports, "gone")
        await listed(ports)  # A round trip, behind the announcement.

    assert heard == [b"gone"]
    with pytest.raises(Conflict):
        await stream.append(*said("late"))
    with pytest.raises(Conflict):
        await journal.append(first_head("files.gone", key_of("gone")), said("late"))
    tombstone = await ports.log.last("conversation.gone")
    for attempt in (
        stream.catch_up,
        lambda: inbox.post(lambda: said("late")),
        lambda: Stream(journal, last_head(tombstone)).append(*said("late")),
        lambda: Journal(ports).cipher(key_of("gone"), create=True),
    ):
        with pytest.raises(NotFound, match='"gone" was deleted'):
            await attempt()


async def test_its_blobs_questions_and_sub_agents_go_with_it(ports, journal):
    await converse(journal, "kept", *said("k" * 50_000))
    kept = await ports.blobs.digests()
    stream = await converse(journal, "gone", *said("g" * 50_000))
    whole, old_file = [await journal.stow(key_of("gone"), data) for data in (b"long", b"old")]
    question = Approval(id="q", conversation="gone", arguments="a" * 50_000)
    await ports.bus.client(contracts.Policy).ask(AskRequest(approvals=[question]))
    await stream.append(
        Event(call_finished={"whole_text": whole}), Event(approval_requested=question)
    )
    changes = Event(files_changed={"files": [{"content": {"blob": old_file}}]})
    await journal.append(first_head("files.gone", key_of("gone")), [changes])
    await converse(journal, "child", parent="gone")
    await converse(journal, "grandchild", parent="child")
    await converse(journal, "cousin", parent="kept")

    assert await delete(ports, "gone") == ["gone", "child", "grandchild"]

    assert await ports.blobs.digests() == kept
    assert await ports.store.keys("approvals") == []
    assert {name: row.parent for name, row in (await listed(ports)).items()} == {
        "kept": "",
        "cousin": "kept",
    }
    assert await faults(ports) == []


async def test_a_deletion_cut_short_anywhere_is_finished_by_another(place, monkeypatch):
    async with place().running() as ports:
        journal, database = Journal(ports), ports.log._database
        write = database.write
        for writes in itertools.count():
            names = [f"{member}{writes}" for member in ("parent", "child", "grandchild")]
            for name, parent in zip(names, ["", *names], strict=False):
                await converse(journal, name, parent=parent)
            left = iter(range(writes))

            async def failing(*arguments, left=left):
                if next(left, None) is None:
                    raise Unavailable("cut")
                return await write(*arguments)

            with monkeypatch.context() as patch:
                patch.setattr(database, "write", failing)
                try:
                    await delete(ports, names[0])
                    break
                except Unavailable:
                    assert names[0] in await listed(ports)
            await delete(ports, names[0])

            assert not await listed(ports)
            assert await faults(ports) == []
            assert not [k for k in await ports.store.keys("data-keys") if "audit" not in k]
    assert writes > 12


async def test_only_what_exists_can_be_deleted_and_damage_is_no_obstacle(place):
    async with place().running() as ports:
        stream = await converse(Journal(ports), "damaged")
        await ports.log.append(stream.head.stream, stream.head.position, b"\xff no commit")

        assert await delete(ports, "damaged") == await delete(ports, "damaged") == ["damaged"]
        with pytest.raises(NotFound, match="no conversation"):
            await delete(ports, "never")
        assert not await listed(ports)


LOSE_KEY = "DELETE FROM store WHERE space = 'data-keys' AND key = 'conversation.c'"
BORROW_PROOF = (
    "INSERT INTO store SELECT NULL, space, 'conversation.c', value FROM store"
    " WHERE space = 'erased-keys'"
)
OF_GONE = "FROM log WHERE stream = 'conversation.gone'"
FALSE_DELETIONS = {
    "a missing key": (False, [LOSE_KEY]),
    "forged tombstones": (True, []),
    "both": (True, [LOSE_KEY]),
    "both, with another deletion's proof": (True, [LOSE_KEY, BORROW_PROOF]),
    "a tombstone removed": (
        False,
        [f"DELETE {OF_GONE} AND position > (SELECT position {OF_GONE})"],
    ),
    "a deleted stream removed": (False, [f"DELETE {OF_GONE}"]),
}


@pytest.mark.parametrize(("forge", "statements"), FALSE_DELETIONS.values(), ids=FALSE_DELETIONS)
async def test_tampering_does_not_pass_for_deletion(place, forge, statements):
    here = place()
    async with here.running() as ports:
        journal = Journal(ports)
        for name in ("c", "gone"):
            await converse(journal, name)
        await delete(ports, "gone")
        assert await faults(ports) == []
        for stream in streams_of("c") if forge else ():
            await journal.end(stream)
    with closing(sqlite3.connect(here.home / "remit.db")) as database, database:
        for statement in statements:
            database.execute(statement)

    async with here.running() as ports:
        assert await faults(ports)
        assert "c" in await listed(ports)


async def test_one_bad_question_does_not_hide_the_others(place):
    async with place().running() as ports:
        for name in ("damaged", "gone", "fine"):
            await converse(Journal(ports), name)
            question = Approval(id=name, conversation=name)
            await ports.bus.client(contracts.Policy).ask(AskRequest(approvals=[question]))
        await ports.blobs.delete((await ports.store.get("approvals", "damaged")).value[:32])
        await delete(ports, "gone")

        found = await ports.bus.client(contracts.Approvals).list_approvals(ListApprovalsRequest())

        assert [approval.id for approval in found.approvals] == ["fine"]
        assert "gone" not in await ports.store.keys("approvals")


async def test_the_workspaces_copy_goes_though_no_executor_runs(place):
    async with place().running() as ports:
        await converse(Journal(ports), "gone")
        home = ports.settings.home
        gone, kept = (Path(f"{workspace_copy(home, name, '/w')}.db") for name in ("gone", "kept"))
        gone.parent.mkdir()
        gone.touch()
        kept.touch()
        request = DeleteConversationRequest(conversation="gone")
        await ports.bus.client(contracts.Recorder).delete_conversation(request)
    assert list(kept.parent.iterdir()) == [kept]
