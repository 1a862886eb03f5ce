from contextlib import aclosing

import remit_parser
from remit_core import contracts
from remit_core.binding import Duplex
from remit_core.pb.model_pb2 import FINISH_COMPLETE
from remit_core.pb.parser_pb2 import End, Offer, ParseRequest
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

        assert (await ask(offer=Offer(tools=TOOLS), text="Hi <")).delta.text == "Hi "
        assert (await ask(text="function_results>42", end=end)).invented_results

        # The offer lasts, and nothing else does.
        second = await ask(text=call, end=end)
        assert [call.arguments for call in second.calls] == ['{"limit":3}']
        assert not second.invented_results

        third = await ask(offer=Offer(), text=call, end=end)
        assert (third.delta.text, third.calls) == (call, [])
