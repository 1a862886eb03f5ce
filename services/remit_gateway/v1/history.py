"""A client's messages, put in the order that the router needs."""

import base64
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import orjson

from remit_core import images
from remit_core.errors import Invalid
from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import ConverseRequest
from remit_gateway.json_format import Json
from remit_gateway.v1.fields import encoded

_NO_RESULT = "No result was given for this call."
_ORPHAN = "[Output of an earlier tool call, not from the user]\n"


@dataclass(slots=True)
class Content:
    """What a message's parts come to, for a provider that cannot take them as they are."""

    texts: list[str] = field(default_factory=list)
    images: list[pb.Image] = field(default_factory=list)
    essential: str = ""  # As in `Native`.

    @property
    def text(self) -> str:
        return "\n".join(self.texts)

    def add_image(self, data: str) -> None:
        try:
            self.images.append(images.image(base64.b64decode(data)))
        except ValueError:
            raise Invalid("The image's data is not valid base64.") from None
        except Invalid:
            self.essential = "an image that is not a PNG, JPEG, GIF or WebP of at most 5 MB"


def keep_native(native: pb.Native, wire: str, fields: Json, essential: str = "") -> None:
    if fields:
        native.wire, native.json, native.essential = wire, encoded(fields), essential


class History:
    """Gives every call one result, right after its reply, wherever the client has put it."""

    def __init__(self, request: ConverseRequest, *, for_agent: bool) -> None:
        """An agent's user messages have the owner's authority, so nothing else becomes one."""
        self.notices: list[str] = []
        self._setup = request.setup
        self._messages = request.messages
        self._for_agent = for_agent
        self._instructions: list[str] = []
        # The places of results that are yet to come. Ids can repeat, even in one reply.
        self._awaited: dict[str, deque[pb.Message]] = {}
        self._missing = 0

    def system(self, content: Content) -> pb.Message | None:
        """Many chat templates take only one, at the start, so a later one is the user's."""
        if content.essential or content.images:
            raise Invalid("A system message holds only text.")
        if self._messages and not self._for_agent:
            return self.user(content)
        self._instructions.append(content.text)
        return None

    def user(self, content: Content) -> pb.Message:
        return self._messages.add(user=content.text, images=content.images)

    def plain(self, role: str, text: str) -> None:
        """Most of a long history comes this way, which is the quickest."""
        if role == "user":
            self._messages.add().user = text
        else:
            self._messages.add().reply.text = text

    def reply(self, text: str, reasoning: str, calls: Sequence[pb.ToolCall]) -> pb.Message:
        message = self._messages.add()
        reply = message.reply
        reply.text, reply.reasoning = text, reasoning
        awaited: dict[str, deque[pb.Message]] = {}
        for call in calls:
            given, call.id = call.id, call.id or f"{len(self._messages):09}"
            reply.calls.append(call)
            place = self._messages.add()
            result = place.result
            result.call_id, result.outcome, result.text = call.id, pb.OUTCOME_UNKNOWN, _NO_RESULT
            awaited.setdefault(given, deque()).append(place)
        self._awaited |= awaited
        self._missing += len(calls)
        return message

    def call(self, call_id: str, name: str, arguments: object) -> pb.ToolCall:
        """Some servers refuse a whole history for one call whose arguments are not an object."""
        if isinstance(arguments, dict):
            return pb.ToolCall(id=call_id, name=name, arguments=encoded(arguments).decode())
        if isinstance(arguments, str) and _is_object(arguments):
            return pb.ToolCall(id=call_id, name=name, arguments=arguments)
        if arguments:
            self.notices.append(
                f"The arguments of an earlier call of {name} are not a JSON object, "
                "so the model was shown none."
            )
        return pb.ToolCall(id=call_id, name=name, arguments="{}")

    def result(self, call_id: str, content: Content, *, failed: bool = False) -> pb.Message | None:
        if not (places := self._awaited.get(call_id)):
            if self._for_agent:
                return self._messages.add(result={})
            self.notices.append("A result that matches no call was shown to the model as text.")
            self._messages.add(user=_ORPHAN + content.text, images=content.images)
            return None
        self._missing -= 1
        message = places.popleft()
        result = message.result
        result.outcome = pb.OUTCOME_FAILED if failed else pb.OUTCOME_OK
        result.text = content.text
        result.images.extend(content.images)
        return message

    def close(self) -> None:
        self._setup.instructions = "\n\n".join(self._instructions)
        if self._missing:
            self.notices.append("The model was told that an earlier call has no result.")


def _is_object(text: str) -> bool:
    try:
        return isinstance(orjson.loads(text), dict)
    except orjson.JSONDecodeError:
        return False
