"""The model as one turn sees it: a stream to one router, which is sent only what is new."""

from remit_agent.context import Context, Sent
from remit_agent.conversation import Conversation
from remit_core import contracts
from remit_core.binding import Duplex
from remit_core.errors import RemitError
from remit_core.pb.agent_pb2 import Live
from remit_core.pb.model_pb2 import Notice, Reply
from remit_core.pb.router_pb2 import ConverseRequest, ConverseResponse
from remit_core.ports import Feed

INVENTED = "The model made up a tool's result. That, and what it wrote next, was dropped."


class Model:
    def __init__(self, conversation: Conversation, feed: Feed, router: contracts.Router) -> None:
        self.router = router
        # The text of the reply in progress.
        self.written: list[str] = []
        self._conversation = conversation
        self._payer = conversation.payer("turn")
        self._feed = feed
        self._stream = Duplex(router.converse)

    async def respond(self, context: Context, *, aloud: bool = True) -> Reply:
        """A reply that may be thrown away is not written aloud."""
        try:
            response = await self._converse(context, aloud)
        except RemitError:
            await self.aclose()  # The error has ended it, and the turn may try something else.
            self._stream, self.written = Duplex(self.router.converse), []
            raise
        context.sent = Sent(self._conversation.setup, len(context.messages), response.prefix)
        self.written = []
        if response.reply.invented_results:
            await self.notify(INVENTED)
        return response.reply

    async def notify(self, text: str) -> None:
        await self._say(Live(notice=Notice(text=text)))

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def _converse(self, context: Context, aloud: bool) -> ConverseResponse:
        self._stream.send(self._request(context))
        sequence, offset = self._conversation.tree.tip + 1, 0
        while True:
            response = await self._stream.receive()
            match response.WhichOneof("kind"):
                case "reply":
                    return response
                case "delta" if aloud:
                    delta = response.delta
                    await self._say(Live(delta=delta, sequence=sequence, offset=offset))
                    if delta.retracts:
                        self.written, offset = [], 0
                    self.written.append(delta.text)
                    offset += len(delta.text)
                case "notice":
                    await self._say(Live(notice=response.notice))
                case "prefix_unknown":
                    context.sent = None
                    self._stream.send(self._request(context))

    def _request(self, context: Context) -> ConverseRequest:
        sent, setup = context.sent, self._conversation.setup
        if sent and sent.setup is setup:
            new = context.messages[sent.messages :]
            return ConverseRequest(prefix=sent.prefix, messages=new, payer=self._payer)
        return ConverseRequest(setup=setup, messages=context.messages, payer=self._payer)

    async def _say(self, live: Live) -> None:
        await self._feed.publish(self._conversation.name, live.SerializeToString())
