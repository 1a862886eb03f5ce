"""The agent's side of a Converse stream."""

import json
from dataclasses import dataclass, field

from remit_core.binding import Duplex
from remit_core.pb.model_pb2 import OUTCOME_OK, Image, Message, Tool, ToolResult
from remit_core.pb.router_pb2 import ConverseRequest, Setup


def tool(name, description, required, **properties):
    properties = {key: {"type": kind} for key, kind in properties.items()}
    schema = {"type": "object", "properties": properties, "required": required}
    return Tool(
        name=name,
        description=description,
        input_schema=json.dumps(schema),
        path_arguments=properties.keys() & {"path"},
    )


READ = tool("fs_read", "Read a text file.", ["path"], path="string", limit="integer")
LIST = tool("fs_list", "List a folder.", [], path="string")


PICTURE = Image(media_type="image/png", data=b"\x89PNG\r\n")


def user(text, images=()):
    return Message(user=text, images=images)


def results(reply, text="result", outcome=OUTCOME_OK, images=()):
    """The reply, and a result for each of its calls."""
    done = [
        ToolResult(call_id=call.id, outcome=outcome, text=text, images=images)
        for call in reply.calls
    ]
    return [Message(reply=reply), *(Message(result=result) for result in done)]


@dataclass
class Answer:
    deltas: list = field(default_factory=list)
    notices: list = field(default_factory=list)
    reply: object = None  # None when the prefix was unknown.
    prefix: bytes = b""

    @property
    def shown(self):
        start = max((n for n, delta in enumerate(self.deltas) if delta.retracts), default=0)
        return "".join(delta.text for delta in self.deltas[start:])

    @property
    def calls(self):
        return [(call.name, json.loads(call.arguments)) for call in self.reply.calls]


class Turn(Duplex):
    def __init__(self, router):
        super().__init__(router.converse)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.aclose()

    def begin(self, *messages, model="main/m", tools=(READ, LIST), payer=None, **setup):
        setup = Setup(model=model, tools=tools, **setup)
        self.send(ConverseRequest(setup=setup, messages=messages or [user("hi")], payer=payer))

    async def start(self, *messages, **setup):
        self.begin(*messages, **setup)
        return await self.answer()

    async def go_on(self, prefix, *messages):
        self.send(ConverseRequest(prefix=prefix, messages=messages))
        return await self.answer()

    async def answer(self):
        answer = Answer()
        while True:
            response = await self.receive()
            match response.WhichOneof("kind"):
                case "delta":
                    answer.deltas.append(response.delta)
                case "notice":
                    answer.notices.append(response.notice)
                case "reply":
                    answer.reply, answer.prefix = response.reply, response.prefix
                    assert answer.reply.text == answer.shown or not answer.deltas
                    return answer
                case "fault":
                    self.fault = response.fault
                case _:
                    return answer


async def ask(router, *messages, **setup):
    async with Turn(router) as turn:
        return await turn.start(*messages, **setup)
