"""One contract, both backends."""

import asyncio
import os
from contextlib import aclosing
from hashlib import sha256

import pytest

from remit_core import cluster, contracts, embedded, settings_file
from remit_core.binding import Duplex
from remit_core.errors import Conflict, Denied, NotFound, RemitError, Unavailable, Unreached
from remit_core.pb import parser_pb2, tools_pb2, vault_pb2
from remit_core.pb.model_pb2 import Delta
from tests.support.processes import Brokers

AWKWARD = ["a.b", "a.*", "a", ">", "a b", "é", "a=2eb", "A"]


@pytest.fixture(params=["embedded", "embedded on a slow disk", "cluster"])
def connect(request, home, tmp_path, monkeypatch):
    if "slow" in request.param:
        monkeypatch.setattr("remit_core.embedded.database.QUICK_SYNC_SECONDS", 0)
    if request.param != "cluster":
        yield lambda: embedded.connect(settings_file.load(home), long_lived=True)
        return
    with Brokers(tmp_path / "nats") as brokers:
        settings = settings_file.parse(brokers.settings, home)
        yield lambda: cluster.connect(settings, settings.bus)


@pytest.fixture
async def ports(connect):
    async with connect() as connected:
        yield connected


async def data_of(items):
    return [item.data async for item in items]


async def test_only_the_holder_of_the_head_can_append(ports):
    first = await ports.log.append("s", 0, b"1")
    await ports.log.append("other", 0, b"x")

    racers = (ports.log.append("s", first, bytes([n])) for n in range(10))
    outcomes = await asyncio.gather(*racers, return_exceptions=True)

    assert sum(isinstance(outcome, Conflict) for outcome in outcomes) == 9
    with pytest.raises(Conflict):
        await ports.log.append("s", 0, b"again")
    assert len(await data_of(ports.log.read("s"))) == 2
    assert (await ports.log.last("s")).position in outcomes


async def test_names_are_only_names(ports):
    for name in AWKWARD:
        await ports.log.append(name, 0, name.encode())
        await ports.store.put(name, name, name.encode())

    for name in AWKWARD:
        assert await data_of(ports.log.read(name)) == [name.encode()]
        assert await ports.store.keys(name) == [name]
    assert [item.stream async for item in ports.log.read(None)] == AWKWARD


async def test_reading_goes_from_a_position_to_the_end(ports):
    positions = [0]
    for number in range(300):
        positions.append(await ports.log.append("s", positions[-1], b"%d" % number))

    assert await data_of(ports.log.read("s", positions[10])) == [b"%d" % n for n in range(10, 300)]
    assert await data_of(ports.log.read("s", positions[-1])) == []
    assert await data_of(ports.log.read("empty")) == []
    assert await ports.log.last("empty") is None


async def test_following_misses_nothing_and_repeats_nothing(ports):
    async def write(position):
        for number in range(1, 50):
            position = await ports.log.append("s", position, b"%d" % number)

    writer = asyncio.create_task(write(await ports.log.append("s", 0, b"0")))
    async with aclosing(ports.log.follow("s")) as items:
        assert [int((await anext(items)).data) for _ in range(50)] == list(range(50))
    await writer


async def test_what_was_acknowledged_outlives_the_connection(connect):
    async with connect() as ports:
        await ports.log.append("s", 0, b"event")
        await ports.store.put("t", "k", b"value")
        await ports.queue.put("job")
        digest = await ports.blobs.put(b"blob")

    async with connect() as ports:
        assert await data_of(ports.log.read("s")) == [b"event"]
        assert (await ports.store.get("t", "k")).value == b"value"
        assert await ports.blobs.get(digest) == b"blob"
        lease = await ports.queue.take()
        assert lease.key == "job"
        await lease.finish()


async def test_a_key_has_one_holder_and_a_put_during_its_lease_is_not_lost(ports):
    await ports.queue.put("a")
    held = await ports.queue.take()
    await ports.queue.put("a")
    await ports.queue.put("b")

    other = await ports.queue.take()
    await held.finish()
    again = await ports.queue.take()

    assert (held.key, other.key, again.key) == ("a", "b", "a")
    await other.finish()
    await again.finish()


async def test_released_work_comes_back(ports):
    await ports.queue.put("a")
    await (await ports.queue.take()).release(0.01)

    lease = await ports.queue.take()

    assert lease.key == "a"
    await lease.finish()


async def test_compare_and_set(ports):
    await ports.store.put("t", "k", b"1", expected=0)
    first = await ports.store.get("t", "k")
    await ports.store.put("t", "k", b"2", expected=first.revision)

    for stale in (0, first.revision):
        with pytest.raises(Conflict):
            await ports.store.put("t", "k", b"3", expected=stale)
    await ports.store.delete("t", "k")

    assert await ports.store.get("t", "k") is None
    assert await ports.store.keys("t") == []
    await ports.store.put("t", "k", b"4", expected=0)
    assert (await ports.store.get("t", "k")).value == b"4"


async def test_blobs_are_named_by_their_hash(ports):
    data = os.urandom(3_000_000)

    assert await ports.blobs.put(data) == await ports.blobs.put(data) == sha256(data).digest()
    assert await ports.blobs.get(sha256(data).digest()) == data
    with pytest.raises(NotFound):
        await ports.blobs.get(bytes(32))


async def test_the_feed_reaches_those_who_listen_now(ports):
    heard = asyncio.Queue()
    await ports.feed.publish("a.b", b"too early")
    async with ports.feed.subscribe("a.b", heard.put_nowait):
        await ports.feed.publish("a.*", b"another topic")
        await ports.feed.publish("a.b", b"now")

        assert await heard.get() == b"now"


async def test_the_cache_forgets(ports):
    await ports.cache.set("kept", b"1", 600)
    await ports.cache.set("brief", b"2", 0.001)
    await asyncio.sleep(0.02)

    assert [await ports.cache.get(key) for key in ("kept", "brief", "no")] == [b"1", None, None]


class Echo:
    parse_reply = render = None

    def __init__(self):
        self.started, self.cancelled = asyncio.Event(), asyncio.Event()

    async def describe(self, request):
        if not request.workspace:
            raise Unreached.service("vault")
        return tools_pb2.DescribeResponse(workspace=request.workspace)

    async def preview(self, request):
        raise Denied("Not today.") if request.call.id else ZeroDivisionError("private")

    async def invoke(self, request):
        self.started.set()
        try:
            await asyncio.Event().wait()
        finally:
            self.cancelled.set()

    async def parse(self, requests):
        async for request in requests:
            if not request.text:
                raise NotFound("Nothing came.")
            yield parser_pb2.ParseResponse(delta=Delta(text=request.text.upper()))


@pytest.fixture
async def echo(ports):
    service = Echo()
    await ports.bus.offer(contracts.ToolProvider, service, "one")
    await ports.bus.offer(contracts.Parser, service)
    return service


@pytest.mark.parametrize("size", [1, 3_000_000])
async def test_a_call_reaches_the_service_at_its_address(ports, echo, size):
    request = tools_pb2.DescribeRequest(workspace="w" * size)

    response = await ports.bus.client(contracts.ToolProvider, "one").describe(request)

    assert response.workspace == request.workspace
    with pytest.raises(Unreached):
        await ports.bus.client(contracts.ToolProvider, "two").describe(request)
    with pytest.raises(Unreached, match="remit serve vault"):
        await ports.bus.client(contracts.Vault).get_secret(vault_pb2.GetSecretRequest())


async def test_errors_keep_their_type_and_bugs_keep_their_details(ports, echo):
    provider = ports.bus.client(contracts.ToolProvider, "one")

    with pytest.raises(Denied, match="Not today"):
        await provider.preview(tools_pb2.PreviewRequest(call={"id": "1"}))
    with pytest.raises(RemitError, match="bug") as caught:
        await provider.preview(tools_pb2.PreviewRequest())
    assert "private" not in str(caught.value)


async def test_a_call_that_was_begun_is_never_said_to_be_unreached(ports, echo):
    with pytest.raises(Unavailable) as caught:
        await ports.bus.client(contracts.ToolProvider, "one").describe(tools_pb2.DescribeRequest())

    assert not isinstance(caught.value, Unreached)


async def test_giving_up_on_a_call_cancels_it(ports, echo):
    provider = ports.bus.client(contracts.ToolProvider, "one")
    call = asyncio.ensure_future(provider.invoke(tools_pb2.InvokeRequest()))
    await echo.started.wait()

    call.cancel()

    assert await echo.cancelled.wait()


async def test_a_stream_goes_both_ways_and_ends_with_its_error(ports, echo):
    async with aclosing(Duplex(ports.bus.client(contracts.Parser).parse)) as stream:
        for word in ("a", "b"):
            stream.send(parser_pb2.ParseRequest(text=word))
            assert (await stream.receive()).delta.text == word.upper()
        stream.send(parser_pb2.ParseRequest())
        with pytest.raises(NotFound, match="Nothing came"):
            await stream.receive()
