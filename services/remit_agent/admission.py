"""What a message must be, to be let into an inbox."""

from collections.abc import Sequence

from remit_core import images
from remit_core.errors import Invalid
from remit_core.ids import check_id
from remit_core.pb import agent_pb2 as pb
from remit_core.pb.events_pb2 import ConversationStarted, Delivery
from remit_core.pb.model_pb2 import Message

MAX_REQUEST_BYTES = 8 * 2**20
LONGEST_NAME = 200


def check(request: pb.SendRequest) -> None:
    message = request.message
    check_id(message.id, of="message")
    if not (message.text.strip() or message.images):
        raise Invalid("The message is empty. Say what the agent should do.")
    if request.ByteSize() > MAX_REQUEST_BYTES:
        raise Invalid("A message is at most 8 MiB. Put long text in a file, and name the file.")
    if len(message.sender.name) > LONGEST_NAME:
        raise Invalid(f"A sender's name is at most {LONGEST_NAME} characters.")
    if message.delivery not in Delivery.values():
        raise Invalid(f"The delivery is one of {', '.join(Delivery.keys())}.")
    for image in (*message.images, *(i for m in request.start.history for i in m.images)):
        image.media_type = images.image(image.data).media_type
    _check_history(request.start.history)


def _check_history(history: Sequence[Message]) -> None:
    due: list[str] = []
    for message in (*history, Message()):
        answered = [message.result.call_id] if message.HasField("result") else []
        if answered != due[:1]:
            raise Invalid("In a history, each call is followed by its result, in their order.")
        due = due[1:] or [call.id for call in message.reply.calls]


def check_same(asked: ConversationStarted, fixed: ConversationStarted) -> None:
    for field in ("agent", "workspace"):
        if getattr(asked, field) not in ("", getattr(fixed, field)):
            raise Invalid(
                f"This conversation's {field} is {getattr(fixed, field)}, and cannot be changed. "
                f"Name no {field}, or start a new conversation."
            )
