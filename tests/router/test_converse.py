import asyncio
import re

import pytest

from remit_core import contracts
from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import FINISH_COMPLETE, Message
from remit_parser import serve as serve_parser
from remit_parser.parser import Parser
from remit_router import serve as serve_router
from tests.router.servers import OpenAIServer
from tests.router.talk import Turn, ask, results, user

READ_NOTES = ("fs_read", {"path": "notes.txt"})


async def test_a_turn_of_calls_and_an_answer(wire, router_for):
    server = wire(
        wire.says("Looking.", calls=[READ_NOTES, ("fs_list", {})]), wire.says("It ", "is.")
    )
    async with Turn(await router_for(server)) as turn:
        first = await turn.start(guidance="Be brief.", instructions="Use French.")
        second = await turn.go_on(first.prefix, *results(first.reply, "blue pot"))

    assert first.calls == [READ_NOTES, ("fs_list", {})]
    assert len({call.id for call in first.reply.calls}) == 2
    assert all(re.fullmatch("[A-Za-z0-9]{9}", call.id) for call in first.reply.calls)
    reply = second.reply
    assert (reply.text, reply.finish, reply.model) == ("It is.", FINISH_COMPLETE, "main/m")
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (11, 7)
    assert str(server.requests[1]).count("blue pot") == 2
    assert "Be brief.\\n\\nUse French." in str(server.requests[1])
    assert len(server.peers) == 1, "the connection is kept"


async def test_a_prefix_stands_for_its_context_on_a_later_stream(wire, router_for):
    server = wire(wire.says("One."), wire.says("Two."), wire.says("Two."))
    router = await router_for(server)
    first = await ask(router, user("a"))
    later = [Message(reply=first.reply), user("b")]
    async with Turn(router) as turn:
        by_prefix = await turn.go_on(first.prefix, *later)
    in_full = await ask(router, user("a"), *later)

    assert server.requests[1] == server.requests[2]
    assert by_prefix.prefix == in_full.prefix != first.prefix


async def test_an_unknown_prefix_is_answered_and_the_stream_goes_on(router_for):
    server = OpenAIServer(OpenAIServer.says("Hello."))
    async with Turn(await router_for(server)) as turn:
        assert (await turn.go_on(b"forgotten", user("hi"))).reply is None
        assert (await turn.start()).reply.text == "Hello."
        with pytest.raises(Invalid, match="setup or a prefix"):
            await turn.go_on(b"", user("hi"))


async def test_the_cache_is_bounded_but_a_turn_never_misses(router_for, monkeypatch):
    monkeypatch.setattr("remit_router.contexts.CACHE_BYTES", 10_000)
    router = await router_for(OpenAIServer(*[OpenAIServer.says("ok")] * 4))
    old, _ = [await ask(router, user(letter * 6000)) for letter in "ab"]
    async with Turn(router) as turn:
        assert (await turn.go_on(old.prefix, user("more"))).reply is None
        large = await turn.start(user("c" * 20_000))
        assert (await turn.go_on(large.prefix, user("more"))).reply.text == "ok"


async def test_text_streams_and_closing_hangs_up(wire, router_for):
    frames = wire.says("Early words ", "never sent")
    late = next(i for i, frame in enumerate(frames) if "never sent" in str(frame))
    server = wire([*frames[:late], asyncio.Event()])
    async with Turn(await router_for(server)) as turn:
        turn.begin()
        assert (await turn.receive()).delta.text.startswith("Early")
    await server.hung_up.wait()


async def test_calls_and_reasoning_in_the_text_are_parsed(wire, router_for):
    call = '<tool_call>{"name": "fs_read", "arguments": {"path": "notes.txt"}}</tool_call>'
    answer = await ask(await router_for(wire(wire.says("<think>Hm.</think>", call[:7], call[7:]))))
    assert answer.calls == [READ_NOTES]
    assert (answer.reply.text.strip(), answer.reply.reasoning) == ("", "Hm.")


@pytest.mark.parametrize("count", [128, 129, 1000])
async def test_too_many_calls_become_one_refusal(wire, router_for, count):
    calls = [("fs_read", {"path": str(n)}) for n in range(count)]
    reply = (await ask(await router_for(wire(wire.says(calls=calls))))).reply
    if count == 128:
        assert [call.error for call in reply.calls] == [""] * 128
    else:
        [call] = reply.calls
        assert "at most 128" in call.error


async def test_the_parser_is_asked_once_for_each_read(run, embedded_ports):
    def in_one_read(frames):
        return [b"".join(f if isinstance(f, bytes) else OpenAIServer.event(f) for f in frames)]

    says = OpenAIServer.says
    server = await run(OpenAIServer(says(calls=[READ_NOTES]), in_one_read(says(*"many parts"))))
    streams = []

    class Counting(Parser):
        def __init__(self, parser):
            self.parser = parser

        def parse(self, requests):
            async def counted(seen):
                async for request in requests:
                    seen.append(request)
                    yield request

            streams.append([])
            return self.parser.parse(counted(streams[-1]))

    async with embedded_ports(server.toml()) as ports, serve_router(ports):
        offer = ports.bus.offer
        ports.bus.offer = lambda contract, parser: offer(contract, Counting(parser))
        async with serve_parser(ports), Turn(ports.bus.client(contracts.Router)) as turn:
            first = await turn.start()
            second = await turn.go_on(first.prefix, *results(first.reply))

    [exchanges] = streams
    assert [request.HasField("offer") for request in exchanges] == [True, False]
    assert [delta.text for delta in second.deltas] == ["many parts"]


async def test_a_long_history_goes_out_whole_with_its_length_stated(wire, router_for):
    server, said = wire(*[wire.says("ok")] * 6), [letter * 50_000 for letter in "abcdef"]
    async with Turn(await router_for(server)) as turn:
        answer = await turn.start(user(said[0]))
        for text in said[1:]:
            answer = await turn.go_on(answer.prefix, Message(reply=answer.reply), user(text))

    assert re.findall(r"[a-f]{100,}", str(server.requests[-1])) == said
    assert int(server.headers[-1]["content-length"]) > 300_000
    assert "transfer-encoding" not in server.headers[-1]
    assert len(server.peers) == 1
