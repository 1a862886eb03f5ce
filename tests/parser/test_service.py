from contextlib import aclosing

import remit_parser
from remit.connection import dial
from remit_core import contracts
from remit_core.binding import Duplex
from remit_core.pb.model_pb2 import FINISH_COMPLETE
from remit_core.pb.parser_pb2 import End, Offer, ParseReplyRequest, ParseRequest
from remit_gateway import grpc_api
from tests.parser.replies import TOOLS, tagged


async def test_one_stream_carries_many_replies(embedded_ports):
    call, end = tagged("read", limit="3"), End(finish=FINISH_COMPLETE)
    async with (
        embedded_ports() as ports,
        remit_parser.serve(ports),
        aclosing(Duplex(ports.bus.client(contracts.Parser).parse)) as stream,
    ):

        async def ask(**fields):
            stream.send(ParseRequest(**fields))
            return await stream.receive()

        assert (await ask(offer=Offer(tools=TOOLS), text="Hi. <")).delta.text == "Hi. "
        assert (await ask(text="function_results>42", end=end)).invented_results

        # The offer lasts, and nothing else does.
        second = await ask(text=call, end=end)
        assert [call.arguments for call in second.calls] == ['{"limit":3}']
        assert not second.invented_results

        third = await ask(offer=Offer(), text=call, end=end)
        assert (third.delta.text, third.calls) == (call, [])


async def test_it_is_public_over_grpc(embedded_ports):
    request = ParseReplyRequest(offer=Offer(tools=TOOLS), text="[read(limit='3')]")
    async with (
        embedded_ports() as ports,
        remit_parser.serve(ports),
        aclosing(grpc_api.server(ports.bus, "token")) as server,
        dial(await server.listen("127.0.0.1:0", "server.grpc"), "token") as api,
    ):
        [call] = (await api[contracts.Parser].parse_reply(request)).reply.calls
        assert (call.name, call.arguments) == ("read", '{"limit":3}')
        async with aclosing(Duplex(api[contracts.Parser].parse)) as stream:
            stream.send(ParseRequest(text="<think>Hm.</think>Hi"))
            assert (await stream.receive()).delta.text == "Hi"
