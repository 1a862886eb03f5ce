import sqlite3
from contextlib import closing

import pytest

import remit_vault
from remit_core.errors import Conflict, Failed
from remit_core.journal import Journal
from remit_core.pb.events_pb2 import Event


@pytest.fixture
async def journal(embedded_ports):
    async with embedded_ports() as ports, remit_vault.serve(ports):
        yield Journal(ports)


async def test_a_takeover_ends_the_old_writer(journal):
    old, new = journal.conversation("c"), journal.conversation("c")
    await old.append(Event(message={"text": "first"}))
    await new.catch_up()
    await new.append(Event(message={"text": "second"}))

    with pytest.raises(Conflict):
        await old.append(Event(message={"text": "late"}))

    entries = await journal.conversation("c").catch_up()
    assert [entry.event.message.text for entry in entries] == ["first", "second"]


async def test_a_large_body_is_stored_once(journal, home):
    large = Event(message={"text": "x" * 2_000_000})

    await journal.conversation("c").append(large, large)

    assert [entry.event for entry in await journal.conversation("c").catch_up()] == [large] * 2
    assert len(list((home.path / "blobs").iterdir())) == 1


async def test_a_store_from_a_newer_remit_is_left_alone(embedded_ports, home):
    file = home.path / "remit.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()

    with pytest.raises(Failed, match="newer Remit"):
        async with embedded_ports():
            pass

    assert file.read_bytes() == before
