import io
import itertools
import shutil
from contextlib import suppress

import pytest
from cryptography.fernet import Fernet
from hypothesis import given
from hypothesis import strategies as st
from nats.js import JetStreamContext

from remit import Remit
from remit.backup import archive, back_up, restore
from remit.testing import ScriptedModel, fails, says
from remit_core import contracts, tables
from remit_core.embedded.blobs import FileBlobs
from remit_core.embedded.database import Database
from remit_core.errors import Damaged, Failed, Invalid, NotFound, RemitError, Unavailable
from remit_core.inbox import Inbox
from remit_core.journal import Journal
from remit_core.pb.backup_pb2 import BackupPart
from remit_core.pb.events_pb2 import STATUS_FAILED, STATUS_WAITING, Event
from remit_core.pb.recorder_pb2 import DeleteConversationRequest, VerifyRequest
from remit_core.pb.secrets_pb2 import SetSecretRequest
from remit_core.pb.vault_pb2 import GetSecretRequest
from remit_core.tasks import running
from tests.records.places import converse, faults, listed, said

MCP = '{"mcpServers": {"x": {"command": "x", "env": {"TOKEN": "in-the-clear"}}}}'


async def events_of(ports, name):
    return [entry.event for entry in await Journal(ports).conversation(name).catch_up()]


@pytest.fixture
async def source(place):
    source = place()
    (source.home / "mcp.json").write_text(MCP)
    (source.home / "skills/greet").mkdir(parents=True)
    (source.home / "skills/greet/run.sh").touch(0o755)
    async with source.running() as ports:
        journal = Journal(ports)
        await converse(journal, "done", *said("x" * 200_000))
        await converse(journal, "gone")
        await converse(journal, "running", status=None)
        await ports.bus.client(contracts.Secrets).set_secret(SetSecretRequest(name="s", value="v"))
        request = DeleteConversationRequest(conversation="gone")
        await ports.bus.client(contracts.Recorder).delete_conversation(request)
    return source


@pytest.fixture
async def file(source, tmp_path):
    await back_up(source.settings, tmp_path / "backup")
    return tmp_path / "backup"


async def assert_whole(place):
    async with place.running() as ports:
        assert list(await listed(ports)) == ["done", "running"]
        assert (await events_of(ports, "done"))[2].message.text == "x" * 200_000
        with pytest.raises(NotFound, match="was deleted"):
            await events_of(ports, "gone")
        secret = await ports.bus.client(contracts.Vault).get_secret(GetSecretRequest(name="s"))
        assert secret.value == "v"
        report = await ports.bus.client(contracts.Recorder).verify(VerifyRequest())
        assert (report.faults, report.unsigned) == ([], 0)
        assert await ports.queue.pending() == ["running"]
    assert (place.home / "mcp.json").read_text() == MCP
    assert (place.home / "skills/greet/run.sh").stat().st_mode & 0o100


async def test_a_store_moves_into_a_cluster_and_back(file, place, tmp_path):
    cluster, laptop = place("cluster"), place()

    async with cluster.running():
        with pytest.raises(Failed, match="cluster is running"):
            await restore(cluster.settings, file)
    await restore(cluster.settings, file)
    await assert_whole(cluster)
    async with cluster.running():
        await back_up(cluster.settings, tmp_path / "second")
    restored = await restore(laptop.settings, tmp_path / "second")

    assert restored == (2, ["running"], [], [laptop.home / "remit.toml.restored"])
    assert laptop.settings.bus is None
    await assert_whole(laptop)


async def test_the_file_alone_gives_nothing_away(source, file, place, tmp_path, monkeypatch):
    key_file, key, target = tmp_path / "backup.key", source.settings.home.master_key, place()
    assert [path.stat().st_mode & 0o777 for path in (file, key_file)] == [0o600] * 2
    assert not any(text.encode() in file.read_bytes() for text in (key, "in-the-clear", "running"))
    elsewhere = key_file.rename(tmp_path / "elsewhere")

    with pytest.raises(Invalid, match="Give --key"):
        await restore(target.settings, file)
    with monkeypatch.context() as patch, pytest.raises(Invalid, match="REMIT_MASTER_KEY is not"):
        patch.setenv("REMIT_MASTER_KEY", Fernet.generate_key().decode())
        await restore(target.settings, file, elsewhere)
    assert target.files() == {}
    await restore(target.settings, file, elsewhere)
    await assert_whole(target)


async def test_a_key_from_the_environment_is_never_written(source, place, tmp_path, monkeypatch):
    monkeypatch.setenv("REMIT_MASTER_KEY", source.settings.home.master_key)
    target = place()

    await back_up(source.settings, tmp_path / "backup")
    await restore(target.settings, tmp_path / "backup")

    assert not (tmp_path / "backup.key").exists()
    assert not (target.home / "master.key").exists()
    await assert_whole(target)


async def test_nothing_is_overwritten(source, file, tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "server.key").write_text("mine")

    with pytest.raises(Failed, match="not empty"):
        await restore(source.settings, file)
    for name in ("notes", "server", "place0", "no/folder"):
        with pytest.raises(Invalid):
            await back_up(source.settings, tmp_path / name)
    await back_up(source.settings, file)

    assert {(tmp_path / name).read_text() for name in ("notes", "server.key")} == {"mine"}


async def test_the_same_home_is_restored_after_its_store_is_lost(source, file):
    async with source.running() as ports:
        await converse(Journal(ports), "later")
    (source.home / "remit.db").unlink()
    shutil.rmtree(source.home / "blobs")

    await restore(source.settings, file)

    await assert_whole(source)


BAD_FILES = {
    "cut": (lambda data: data[:-1], Damaged),
    "altered": (lambda data: data[:-500] + b"evil" + data[-496:], Damaged),
    "lengthened": (lambda data: data + b"more", Damaged),
    "newer": (lambda data: data.replace(b"remit-backup 2", b"remit-backup 3", 1), Failed),
    "empty": (lambda data: b"", Invalid),
}


@pytest.mark.parametrize(("spoil", "error"), BAD_FILES.values(), ids=BAD_FILES)
async def test_a_bad_file_is_refused_before_anything_is_touched(file, place, spoil, error):
    file.write_bytes(spoil(file.read_bytes()))
    target = place()

    with pytest.raises(error):
        await restore(target.settings, file)

    assert target.files() == {}


@given(st.lists(st.binary(max_size=20), max_size=4), st.data())
def test_no_cut_and_no_changed_byte_goes_unnoticed(blobs, data):
    def read(content):
        file = io.BytesIO(content)
        file.name = "backup"
        reader = archive.Reader(file)
        return reader.opens_with("key") and list(reader.parts("key"))

    parts, written = [*(BackupPart(blob=b) for b in blobs), BackupPart(finished=1)], io.BytesIO()
    writer = archive.Writer(written, "key")
    for part in parts:
        writer.add(part)
    whole = written.getvalue()
    at, flip = data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(1, 255))

    assert read(whole) == parts
    for spoilt in (whole[:at], whole[:at] + bytes([whole[at] ^ flip]) + whole[at + 1 :]):
        with suppress(RemitError):
            assert not read(spoilt)


async def test_a_restore_cut_short_anywhere_is_finished_by_another(file, place, monkeypatch):
    write = Database.write
    for writes in itertools.count(1):
        target, left = place(), iter(range(writes))

        async def failing(*arguments, left=left):
            if next(left, None) is None:
                raise Unavailable("cut")
            return await write(*arguments)

        with monkeypatch.context() as patch, suppress(Unavailable):
            patch.setattr(Database, "write", failing)
            await restore(target.settings, file)
            break
        with pytest.raises(Failed, match="partly restored"):
            await assert_whole(target)
        assert (await restore(target.settings, file)).stopped == ["running"]
        await assert_whole(target)
    assert writes > 15


async def test_what_is_written_and_deleted_meanwhile_spoils_nothing(place, tmp_path, monkeypatch):
    source, target, digests = place(), place(), FileBlobs.digests
    async with source.running() as ports:
        journal = Journal(ports)
        for name in ("kept", "gone"):
            await converse(journal, name, *said(name * 50_000))

        async def write_for_ever():
            for number in itertools.count():
                await converse(journal, f"new{number}", *said("n" * 50_000))

        async def delete_first(blobs):
            request = DeleteConversationRequest(conversation="gone")
            await ports.bus.client(contracts.Recorder).delete_conversation(request)
            return await digests(blobs)

        monkeypatch.setattr(FileBlobs, "digests", delete_first)
        async with running(write_for_ever()):
            await back_up(source.settings, tmp_path / "backup")
    await restore(target.settings, tmp_path / "backup")

    async with target.running() as ports:
        assert await faults(ports) == []
        assert {"kept", "new0", "gone"} & set(await listed(ports)) == {"kept", "new0"}


async def test_every_kind_of_unfinished_turn_is_stopped(place, tmp_path):
    source, target = place(), place()
    async with source.running() as ports:
        journal = Journal(ports)
        await converse(journal, "done")
        await converse(journal, "failed", status=STATUS_FAILED)
        await converse(journal, "running", status=None)
        await converse(journal, "waiting", status=STATUS_WAITING)
        await converse(journal, "queued")
        await Inbox(journal, "queued").post(lambda: said("And then?"))
        await converse(journal, "retried", status=STATUS_FAILED)
        await Inbox(journal, "retried").post(lambda: [Event(retry_requested={})])
        await Inbox(journal, "new").post(lambda: [Event(conversation_started={}), *said("Hi")])
    await back_up(source.settings, tmp_path / "backup")

    restored = await restore(target.settings, tmp_path / "backup")

    assert restored.stopped == ["new", "queued", "retried", "running", "waiting"]
    assert restored.failed == ["failed"]


async def test_a_failed_turn_is_resumed_only_with_the_warning(place, tmp_path, workspace):
    source, target = place(), place()
    model = ScriptedModel([fails("Closed today."), says("Done.")])
    async with Remit(model=model, home=source.home, workspace=workspace) as remit:
        await remit.run("Go", conversation="c")
    await back_up(source.settings, tmp_path / "backup")
    await restore(target.settings, tmp_path / "backup")

    async with Remit(model=model, home=target.home) as remit:
        assert (await remit.resume("c")).text == "Done."

    assert "restored from a backup" in str(model.requests[-1].user_messages)


@pytest.mark.parametrize("stowed", [False, True])
async def test_a_backup_that_would_lack_a_blob_replaces_nothing(source, file, stowed):
    good = file.read_bytes()
    async with source.running() as ports:
        journal, before = Journal(ports), set(await ports.blobs.digests())
        stream = await converse(journal, "torn", *said("y" * (1 if stowed else 200_000)))
        if stowed:
            digest = await journal.stow(stream.head.key_id, b"A long result.")
            await stream.append(Event(call_finished={"whole_text": digest}))
        [lost] = set(await ports.blobs.digests()) - before
        await ports.blobs.delete(lost)

    with pytest.raises(Damaged, match=r": torn\."):
        await back_up(source.settings, file)

    assert file.read_bytes() == good


async def test_passing_tables_are_left_out(source, place, tmp_path):
    async with source.running() as ports:
        for table in tables.PASSING:
            await ports.store.put(table, "key", b"value")
    await back_up(source.settings, tmp_path / "backup")
    await restore((target := place()).settings, tmp_path / "backup")

    async with target.running() as ports:
        assert set(await ports.store.tables()).isdisjoint(tables.PASSING)


async def test_a_clusters_keys_are_listed_past_the_first_page(place, monkeypatch):
    request = JetStreamContext._api_request

    async def short_pages(*arguments, **options):
        answer = await request(*arguments, **options)
        if subjects := answer.get("state", {}).get("subjects"):
            answer["state"]["subjects"] = dict(sorted(subjects.items())[:2])
        return answer

    async with place("cluster").running(()) as ports:
        for key in "abcde":
            await ports.store.put("t", key, b"")
        monkeypatch.setattr(JetStreamContext, "_api_request", short_pages)
        assert await ports.store.keys("t") == list("abcde")
